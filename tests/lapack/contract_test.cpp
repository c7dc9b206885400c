// Known answers, extremes and refusals of the factorisations.

#include "runtime/harness.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>

namespace shoal::test {
namespace {

using Words = std::vector<std::int32_t>;

class Lapack : public testing::Test {
 protected:
  Queue queue;
  Buffer<double> a = uploaded(queue, Doubles{1, 2, 4, 2, 2, 4, 0, 1, 4});
  Buffer<double> b = filled(queue, 18, 1);
  Buffer<std::int32_t> pivots = uploaded(queue, Words{0, 1, 2});
  Buffer<std::int32_t> info = uploaded(queue, Words{7});
  const Matrix<double> square = col_major(a.data(), 3, 3);
};

TEST_F(Lapack, LuTakesTheFirstLargestPivotAndCountsFromZero) {
  getrf(queue, square, pivots.span(), info.span());
  EXPECT_EQ(download(queue, pivots), (Words{2, 2, 2}));
  EXPECT_EQ(download(queue, info), Words{0});
  EXPECT_EQ(download(queue, a), (Doubles{4, 0.25, 0.5, 4, 1, 0, 4, -1, -1}));

  auto ties = uploaded(queue, Doubles{1, -2, 2, -2});
  getrf(queue, column(ties.data(), 4), pivots.span().first(1), info.span());
  EXPECT_EQ(download(queue, pivots.data(), 1), Words{1});
}

// Its first step moves the last row to the front, and the first to the end. All that is left of the
// next column is then equal, but for one element that may be larger in its last bit.
template <class T>
void expect_the_last_bit_and_the_swaps_to_count(Queue& queue) {
  for (const std::int32_t n : {4, 7, 16, 23, 32, 50, 80}) {
    for (const std::int32_t larger : {1, n / 2, n - 2}) {
      std::vector<T> values(2 * n, 0);
      values[n - 1] = 1;
      std::fill(values.begin() + n, values.end(), T{-3});
      values[n + larger] = larger > 1 ? std::nextafter(T{3}, T{4}) : 3;
      auto tall = uploaded(queue, values);
      Buffer<std::int32_t> words{queue, 3};
      getrf(queue, col_major(tall.data(), n, 2), words.span().first(2), words.span().last(1));
      EXPECT_EQ(download(queue, words), (Words{n - 1, larger, 0})) << "order " << n;
    }
  }
}

TEST_F(Lapack, LuComparesEveryBitAndBreaksTiesByTheSwappedOrder) {
  expect_the_last_bit_and_the_swaps_to_count<float>(queue);
  expect_the_last_bit_and_the_swaps_to_count<double>(queue);
}

TEST_F(Lapack, OneFactorisationServesABatchOfRightHandSides) {
  auto x = uploaded(queue, Doubles{1, 2, 4, 0, 1, 4});
  getrf(queue, square, pivots.span(), info.span());
  getrs(queue, Op::none, square, pivots.span(), strided(column(x.data(), 3), 3, 2));
  EXPECT_EQ(download(queue, x), (Doubles{1, 0, 0, 0, 0, 1}));
}

TEST_F(Lapack, CholeskyLeavesTheOtherTriangleAndStopsAtAZero) {
  auto two = uploaded(queue, Doubles{4, 9, 2, 2, 4, 9, 2, 1});
  Buffer<std::int32_t> infos{queue, 2};
  potrf(queue, Uplo::upper, strided(col_major(two.data(), 2, 2), 4, 2), infos.span());
  EXPECT_EQ(download(queue, infos), (Words{0, 2}));
  EXPECT_EQ(download(queue, two.data(), 6), (Doubles{2, 9, 1, 1, 2, 9}));
}

TEST_F(Lapack, AnEmptyItemSucceedsAndNeedsNoAddress) {
  const std::span<std::int32_t> none;
  getrf(queue, col_major<double>(nullptr, 0, 5, 1), none, info.span());
  EXPECT_EQ(download(queue, info), Words{0});
  potrf(queue, Uplo::lower, strided(col_major<double>(nullptr, 0, 0, 1), 0, 3), pivots.span());
  EXPECT_EQ(download(queue, pivots), (Words{0, 0, 0}));
}

template <class T>
void expect_extreme_pivots_to_divide(Queue& queue) {
  using Limits = std::numeric_limits<decltype(std::real(T{}))>;
  const T tiny = 4 * Limits::denorm_min();
  const T huge = Limits::max();
  const auto columns = uploaded<T>(queue, {tiny / T{2}, tiny, huge, huge / T{2}, 4, 1});
  Buffer<std::int32_t> words{queue, 6};
  getrf(queue, strided(column(const_cast<T*>(columns.data()), 2), 2, 3), words.span().first(3),
        words.span().last(3));
  EXPECT_EQ(download(queue, columns), (std::vector<T>{tiny, 0.5, huge, 0.5, 4, 0.25}));
  EXPECT_EQ(download(queue, words), (Words{1, 0, 0, 0, 0, 0}));
}

TEST_F(Lapack, APivotWhoseReciprocalIsOutOfRangeStillDivides) {
  expect_extreme_pivots_to_divide<double>(queue);
  expect_extreme_pivots_to_divide<std::complex<double>>(queue);
}

TEST_F(Lapack, SwapsUndoThemselvesAndPassOverPivotsThatAreNoRows) {
  auto order = uploaded(queue, Words{2, 2, 2});
  auto x = uploaded(queue, Doubles{1, 2, 3});
  laswp(queue, Op::none, order.span(), column(x.data(), 3));
  EXPECT_EQ(download(queue, x), (Doubles{3, 1, 2}));
  laswp(queue, Op::transpose, 2, order.span().first(2), column(x.data(), 3));
  EXPECT_EQ(download(queue, x), (Doubles{1, 2, 3}));

  const auto wild = uploaded(queue, Words{-1, 3, std::numeric_limits<std::int32_t>::max()});
  const auto identity = uploaded(queue, Doubles{1, 0, 0, 0, 1, 0, 0, 0, 1});
  for (const Index count : {1, 6}) {
    getrs(queue, Op::none, col_major(identity.data(), 3, 3), wild.span(),
          strided(column(b.data(), 3), 3, count));
  }
  laswp(queue, Op::none, wild.span(), column(x.data(), 3));
  EXPECT_EQ(download(queue, x), (Doubles{1, 2, 3}));
  EXPECT_EQ(download(queue, b), Doubles(18, 1));
}

TEST_F(Lapack, DoesNotWaitForTheQueue) {
  Hold hold{queue};
  getrf(queue, square, pivots.span(), info.span());
  getri(queue, square, pivots.span(), col_major(b.data(), 3, 3));
  hold.release();
  EXPECT_EQ(download(queue, b.data(), 9), (Doubles{-1, 1, 0, 2, -1, -1, -0.5, 0.25, 0.5}));
}

TEST_F(Lapack, RefusesABadCallByNameAndWritesNothing) {
  const Doubles before = download(queue, a);
  const auto p = pivots.span();
  const auto i = info.span();
  const auto x = col_major(b.data(), 3, 3);
  const std::vector<Matrix<double>> second_wide{col_major(a.data(), 1, 1), x.block(0, 0, 2, 3)};
  const std::vector<Matrix<double>> second_null{square, col_major<double>(nullptr, 2, 2)};

  EXPECT_TRUE(refused([&] { potrf(queue, Uplo::lower, second_wide, p.first(2)); },
                      {"potrf", "item 1", "2x3", "square"}));
  EXPECT_TRUE(
      refused([&] { potrf(queue, Uplo::lower, second_null, p.first(2)); }, {"item 1", "null"}));
  EXPECT_TRUE(refused([&] { potrf(queue, Uplo::lower, square, p); }, {"info", "3", "needs 1"}));
  EXPECT_TRUE(refused([&] { potrf(queue, static_cast<Uplo>(2), square, i); }, {"uplo", "2"}));
  EXPECT_TRUE(refused([&] { potrf(queue, Uplo::lower, strided(square, 4, 3), p); }, {"overlaps"}));
  EXPECT_TRUE(refused([&] { getrf(queue, square, p.first(2), i); }, {"pivots", "2", "needs 3"}));
  EXPECT_TRUE(
      refused([&] { getrf(queue, second_wide, p.first(2), p.first(2)); }, {"pivots", "needs 3"}));
  EXPECT_TRUE(
      refused([&] { getrf(queue, square, p, std::span<std::int32_t>{i.data(), 0}); }, {"info"}));
  EXPECT_TRUE(
      refused([&] { getrf(queue, col_major(a.data(), 3, 3, 2), p, i); }, {"leading dimension"}));
  EXPECT_TRUE(
      refused([&] { getrf(queue, column(a.data(), Index{1} << 31), p.first(1), i); }, {"32 bits"}));
  EXPECT_TRUE(refused([&] { getrs(queue, Op::none, square, p, x.block(0, 0, 2, 3)); },
                      {"getrs", "3x3", "2x3"}));
  EXPECT_TRUE(refused([&] { getrs(queue, static_cast<Op>(3), square, p, x); }, {"op", "3"}));
  EXPECT_TRUE(refused([&] { getrs(queue, Op::none, strided(square, 0, 2), p, strided(x, 9, 2)); },
                      {"pivots", "needs 6"}));
  EXPECT_TRUE(refused([&] { potrs(queue, Uplo::lower, strided(square, 0, 2), x); }, {"lone"}));
  EXPECT_TRUE(refused([&] { getri(queue, square, p, square); }, {"getri", "in place"}));
  EXPECT_TRUE(refused([&] { potri(queue, Uplo::lower, square, x.block(0, 0, 3, 2)); },
                      {"potri", "X", "3x2"}));
  const std::vector<double*> second_in_place{b.data(), a.data()};
  EXPECT_TRUE(refused([&] { getri(queue, square, p, gathered(x, second_in_place)); },
                      {"item 1", "in place"}));
  EXPECT_TRUE(refused([&] { laswp(queue, Op::none, 4, p, x); }, {"laswp", "steps", "4"}));

  EXPECT_EQ(download(queue, a), before);
  EXPECT_EQ(download(queue, b), Doubles(18, 1));
  EXPECT_EQ(download(queue, pivots), (Words{0, 1, 2}));
  EXPECT_EQ(download(queue, info), Words{7});
}

}  // namespace
}  // namespace shoal::test
