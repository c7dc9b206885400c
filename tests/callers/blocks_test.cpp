// Parts of batches, and a Buffer where its span would stand.

#include "runtime/harness.hpp"

#include <numeric>

namespace shoal::test {
namespace {

class Blocks : public testing::Test {
 protected:
  static Doubles counting() {
    Doubles values(18);
    std::iota(values.begin(), values.end(), 0.0);
    return values;
  }

  /// The two items of a batch, packed by columns.
  template <class Items>
  Doubles packed(const Items& items, Index rows, Index cols) {
    Buffer<double> out{queue, 2 * rows * cols};
    copy(queue, items, strided(col_major(out.data(), rows, cols), rows * cols, 2));
    return download(queue, out);
  }

  Queue queue;
  Buffer<double> memory = uploaded(queue, counting());
  Matrix<double> first = col_major(memory.data(), 3, 3);
  Matrix<double> second = col_major(memory.data() + 9, 3, 3);
};

TEST_F(Blocks, AreTheSamePartOfEveryItemInEveryForm) {
  EXPECT_EQ(packed(strided(first, 9, 2).block(1, 2, 2, 1), 2, 1), (Doubles{7, 8, 16, 17}));
  EXPECT_EQ(packed(transposed(strided(first, 9, 2)).block(1, 2, 2, 1), 2, 1),
            (Doubles{5, 8, 14, 17}));
  const Batch<double> listed = gathered(first, {second.data, first.data});
  EXPECT_EQ(packed(listed.block(1, 2, 2, 1), 2, 1), (Doubles{16, 17, 7, 8}));
  EXPECT_EQ(packed(transposed(listed).block(1, 1, 2, 2).block(0, 1, 2, 1), 2, 1),
            (Doubles{14, 17, 5, 8}));
  EXPECT_EQ(packed(transposed(std::vector{first, transposed(second)}).block(1, 2, 2, 1), 2, 1),
            (Doubles{5, 8, 16, 17}));
}

TEST_F(Blocks, AreWrittenAlone) {
  fill(queue, -1, gathered(first, {first.data, second.data}).block(0, 1, 1, 2));
  Doubles wanted = counting();
  wanted[3] = wanted[6] = wanted[12] = wanted[15] = -1;
  EXPECT_EQ(download(queue, memory), wanted);
}

TEST_F(Blocks, MustLieInsideAndLeaveNullNull) {
  EXPECT_TRUE(refused([&] { std::ignore = strided(first, 9, 2).block(2, 0, 2, 1); },
                      {"2x1 block at (2, 0)"}));
  EXPECT_TRUE(refused(
      [&] { std::ignore = gathered(first, std::vector<double*>{}).block(0, -1, 1, 1); }, {"3x3"}));
  EXPECT_TRUE(
      refused([&] { scal(queue, 2, gathered(first, {first.data, nullptr}).block(1, 1, 1, 1)); },
              {"item 1", "null"}));
}

TEST_F(Blocks, ABufferServesWhereItsSpanDoes) {
  Buffer<double> sums{queue, 2};
  Buffer<std::int32_t> pivots{queue, 2};
  Buffer<std::int32_t> info{queue, 2};
  const auto corners = strided(first, 9, 2).block(1, 0, 1, 1);  // 1 and 10
  asum(queue, strided(first, 9, 2), sums);
  scal(queue, indirect(sums), corners);
  getrf(queue, corners, pivots, info);
  getrs(queue, Op::none, corners, std::as_const(pivots), strided(first, 9, 2).block(2, 0, 1, 1));
  queue.run(fuse(queue, info, [](auto& x) { x = 2 * x; }, corners));
  EXPECT_EQ(packed(corners, 1, 1), (Doubles{72, 2340}));
  scal(queue, 2, view(sums));
  EXPECT_EQ(download(queue, sums), (Doubles{72, 234}));
  divide(queue, sums, sums, sums);
  EXPECT_EQ(download(queue, sums), (Doubles{1, 1}));
  EXPECT_EQ(download(queue, info), (std::vector<std::int32_t>{0, 0}));
  EXPECT_TRUE(refused([&] { scal(queue, sums, corners); }, {"indirect(buffer)"}));
  EXPECT_TRUE(refused([&] { std::ignore = summed(corners, pivots); }, {"device memory"}));
  static_assert(!std::is_convertible_v<Buffer<double>, DeviceSpan<double>>);
  static_assert(!std::is_convertible_v<const Buffer<double>&, DeviceSpan<double>>);
}

}  // namespace
}  // namespace shoal::test
