// The solves in one call, where they work in place and at the ends of the range.

#include "fused/fixture.hpp"

#include <gmock/gmock.h>

namespace shoal::test {
namespace {

template <class T>
class Solvers : public testing::Test {
 protected:
  /// Row i has its one element in column i + 1, around.
  static std::vector<T> cycle(const std::vector<detail::Real<T>>& elements) {
    const std::size_t n = elements.size();
    std::vector<T> matrix(n * n);
    for (std::size_t i = 0; i < n; ++i) {
      matrix[i + (i + 1) % n * n] = elements[i];
    }
    return repeated(matrix, count);
  }

  static constexpr Index count = 19;
  Queue queue;
  Buffer<std::int32_t> info{queue, count};
};
TYPED_TEST_SUITE(Solvers, BlasTypes, );

TYPED_TEST(Solvers, WorkInPlace) {
  using T = TypeParam;
  Stack<T> a(this->queue, 2, 2, repeated<T>({4, 2, 2, 2}, this->count));
  Stack<T> b(this->queue, 2, 1, repeated<T>({8, 6}, this->count));
  solve(this->queue, a.all(), b.all(), b.all(), this->info.span());
  EXPECT_EQ(b.values(), repeated<T>({1, 2}, this->count));
  solve_positive(this->queue, Uplo::upper, a.item(), b.all(), b.all(), this->info.span());
  EXPECT_EQ(b.values(), repeated<T>({-0.5, 1.5}, this->count));
  inverse(this->queue, a.all(), a.all(), this->info.span());
  EXPECT_EQ(a.values(), repeated<T>({0.5, -0.5, -0.5, 1}, this->count));
}

TYPED_TEST(Solvers, ARightHandSideThatIsNotFiniteIsAFailure) {
  using T = TypeParam;
  std::vector<T> sides(2 * this->count, 1);
  sides[7] = std::numeric_limits<detail::Real<T>>::infinity();
  Stack<T> a(this->queue, 2, 2, {1, 0, 0, 1});
  Stack<T> b(this->queue, 2, 1, sides);
  solve(this->queue, a.item(), b.all(), b.all(), this->info.span());
  Codes expected(this->count);
  expected[3] = 3;
  EXPECT_EQ(download(this->queue, this->info), expected);
  EXPECT_TRUE(std::isnan(std::real(b.values()[6])));
}

TYPED_TEST(Solvers, DivideByPivotsAtBothEndsOfTheRange) {
  using T = TypeParam;
  using R = detail::Real<T>;
  using Limits = std::numeric_limits<R>;
  const std::vector<R> pivots{8 * Limits::denorm_min(), 1 / Limits::min() * 2, Limits::min(), 1};
  Stack<T> a(this->queue, 4, 4, this->cycle(pivots));
  for (const Index columns : {1, 5}) {
    Stack<T> b(this->queue, 4, columns,
               repeated<T>({pivots.begin(), pivots.end()}, columns * this->count));
    solve(this->queue, a.all(), b.all(), b.all(), this->info.span());
    EXPECT_THAT(b.values(), testing::Each(T(1)));
  }
}

TYPED_TEST(Solvers, ADeterminantLeavesTheRangeOnlyIfItMust) {
  using T = TypeParam;
  using R = detail::Real<T>;
  using Limits = std::numeric_limits<R>;
  const R small = Limits::min();
  const R large = 1 / small;
  const auto expect = [&](const std::vector<R>& elements, R wanted, R sign, R powers) {
    Stack<T> a(this->queue, std::ssize(elements), std::ssize(elements), this->cycle(elements));
    Buffer<T> results{this->queue, this->count};
    Buffer<R> logs{this->queue, this->count};
    determinant(this->queue, a.all(), results.span());
    EXPECT_EQ(std::real(download(this->queue, results).back()), wanted);
    slogdet(this->queue, a.all(), results.span(), logs.span());
    EXPECT_EQ(download(this->queue, results).back(), T(sign));
    const R log = download(this->queue, logs).back();
    const R exact = powers * std::log(large);
    EXPECT_TRUE(log == exact || std::abs(log - exact) < 1e-3) << log;
  };
  const R beyond = Limits::infinity();
  expect({large, large, large, small, small, small}, -1, -1, 0);
  expect({small, small, -large, large, large}, -large, -1, 1);
  expect({large, large, large}, beyond, 1, 3);
  expect({small, small, small}, 0, 1, -3);
  expect({large, large, 0, large, large}, 0, 0, -beyond);
}

}  // namespace
}  // namespace shoal::test
