// sim names items by the caller's numbers, and follows nested batches and triangles exactly.

#include "sim/fixture.hpp"

namespace shoal::test {
namespace {

TEST_F(Sim, NamesTheItemOfAMixedBatchAsTheCallerCountsIt) {
  // Item 2 has the shape of item 0, so the lowering puts it before item 1.
  const std::vector beyond{at(0, 2, 2), at(10, 3, 3), at(1022, 2, 2), at(30, 3, 3)};
  const std::vector inside{at(100, 2, 2), at(110, 3, 3), at(120, 2, 2), at(130, 3, 3)};
  const std::span info{reinterpret_cast<std::int32_t*>(x.data() + 500), 4};
  EXPECT_TRUE(caught([&] { scal(first, 2, beyond); }, {"out of bounds", "X of item 2"}));
  EXPECT_TRUE(caught([&] { fill(first, 2, beyond); }, {"out of bounds", "Y of item 2"}));
  EXPECT_TRUE(caught([&] { syrk(first, Uplo::lower, 1, beyond, 0, inside); }, {"A of item 2"}));
  EXPECT_TRUE(caught([&] { potrf(first, Uplo::lower, beyond, info); }, {"A of item 2"}));
  const std::array outputs{at(200, 3, 3), at(210, 2, 2)};
  EXPECT_TRUE(caught([&] { gemm(first, 1, inside, beyond, 0, summed(outputs, {1, 0, 1, 0})); },
                     {"B of item 2"}));
}

TEST_F(Sim, NamesTheFirstItemOfANestedBatchThatIsOutOfBounds) {
  const auto nested = strided(strided(at(900, 2, 2), 4, 3), 58, 3);
  EXPECT_TRUE(caught([&] { scal(first, 2, nested); }, {"out of bounds", "X of item 8"}));
}

TEST_F(Sim, SomeItemsOfAnElementWiseCallMayWorkInPlace) {
  const auto pair = strided(at(0, 2, 2), 4, 2);
  EXPECT_TRUE(passes([&] { axpy(first, 2, strided(pair, 16, 2), strided(pair, 32, 2)); }));
  EXPECT_TRUE(passes([&] { axpy(first, std::array{2, 3}, pair, strided(at(0, 2, 2), 16, 2)); }));
}

TEST_F(Sim, ACustomOperationMayDeclareAViewOfAnyType) {
  Buffer<std::int32_t> pivots{first, 8};
  const OperationPart nothing = on_host([](HostContext&) {});
  const auto declare = [&](Index ld) {
    first.run("op", nothing, writes(col_major(pivots.data(), 2, 2, ld)));
  };
  EXPECT_TRUE(passes([&] { declare(6); }));
  EXPECT_TRUE(caught([&] { declare(7); }, {"out of bounds"}));
}

TEST_F(Sim, AFillWritesExactlyItsTriangleWhateverTheShape) {
  for (const auto [rows, cols] : {std::array<Index, 2>{2, 4}, {4, 2}, {3, 1}, {1, 3}}) {
    for (const bool by_rows : {false, true}) {
      Buffer<double> fresh{first, rows * cols};
      const auto y =
          by_rows ? row_major(fresh.data(), rows, cols) : col_major(fresh.data(), rows, cols);
      fill(first, Uplo::lower, Diag::unit, 1, y);
      for (Index k = 0; k < rows * cols; ++k) {
        const auto use = [&] { scal(first, 2, y.block(k % rows, k / rows, 1, 1)); };
        EXPECT_TRUE(k % rows > k / rows ? passes(use) : caught(use, {"scal"})) << rows << cols << k;
      }
      fill(first, Uplo::upper, 1, y);
      EXPECT_TRUE(passes([&] { scal(first, 2, y); }));
    }
  }
}

}  // namespace
}  // namespace shoal::test
