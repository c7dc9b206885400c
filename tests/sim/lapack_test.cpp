// What sim knows of the factorisations.

#include "sim/fixture.hpp"

namespace shoal::test {
namespace {

TEST_F(Sim, AFactorisationWritesItsPivotsAndInfoInQueueOrder) {
  Buffer<std::int32_t> words{first, 3};
  const auto pivots = words.span().first(2);
  const auto info = words.span().last(1);
  EXPECT_TRUE(caught([&] { laswp(first, Op::none, pivots, at(8, 2, 1)); }, {"laswp", "pivots"}));
  getrf(first, at(0, 2, 2), pivots, info);
  EXPECT_TRUE(caught([&] { laswp(second, Op::none, pivots, at(8, 2, 1)); }, {"getrf", "pivots"}));
  getrf(first, at(0, 2, 2), pivots, info);
  EXPECT_TRUE(caught([&] { potrf(second, Uplo::lower, at(8, 1, 1), info); }, {"getrf", "info"}));
  std::int32_t on_stack = 0;
  EXPECT_TRUE(caught([&] { potrf(first, Uplo::lower, at(8, 1, 1), std::span{&on_stack, 1}); },
                     {"info", "pageable"}));
}

TEST_F(Sim, CholeskyTouchesOneTriangleAndAnInverseIsNotRead) {
  Buffer<std::int32_t> info{first, 1};
  Buffer<double> fresh{first, 4};
  potrf(first, Uplo::upper, at(0, 2, 2), info.span());
  EXPECT_TRUE(passes([&] { scal(second, 2, at(1, 1, 1)); }));
  potrf(first, Uplo::upper, at(0, 2, 2), info.span());
  EXPECT_TRUE(caught([&] { scal(second, 2, at(2, 1, 1)); }, {"potrf", "scal"}));
  const auto unwritten = col_major(fresh.data(), 2, 2);
  EXPECT_TRUE(caught([&] { potrs(first, Uplo::lower, at(8, 2, 2), unwritten); }, {"potrs", "B"}));
  EXPECT_TRUE(passes([&] { potri(first, Uplo::lower, at(8, 2, 2), unwritten); }));
}

}  // namespace
}  // namespace shoal::test
