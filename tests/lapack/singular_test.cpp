// Zeros on the diagonals of factors, and pivots that are lost in rounding.

#include "runtime/harness.hpp"
#include "testkit/random.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <vector>

namespace shoal::test {
namespace {

using Codes = std::vector<std::int32_t>;

template <class T>
class Singular : public testing::Test {
 protected:
  // The `info` of LU, for square matrices that are written row by row.
  Codes codes_of(const std::vector<T>& matrices, Index n, bool finds_lost_pivots = true) {
    const Index count = std::ssize(matrices) / (n * n);
    auto a = uploaded(queue, matrices);
    Buffer<std::int32_t> pivots{queue, count * n};
    Buffer<std::int32_t> info{queue, count};
    const DeviceSpan<std::int32_t> all_pivots{pivots.span()};
    const DeviceSpan<std::int32_t> all_info{info.span()};
    detail::call(queue, finds_lost_pivots ? detail::Routine::getrf_strict : detail::Routine::getrf,
                 SourceLocation::current(),
                 detail::describe(strided(row_major(a.data(), n, n), n * n, count)), all_pivots,
                 all_info);
    return download(queue, info);
  }

  Queue queue;
};

TYPED_TEST_SUITE(Singular, BlasTypes, );

TYPED_TEST(Singular, ExactlyTheSingularMatricesOfDigitsLoseAPivotAtAnyScale) {
  using Real = detail::Real<TypeParam>;
  using Limits = std::numeric_limits<Real>;
  for (const auto& [top, bottom] : {std::pair<Real, Real>{1, 1},
                                    {Limits::max() / 16, Limits::max() / 16},
                                    {Limits::min(), Limits::min()},
                                    {1, 16 * Limits::min()}}) {
    std::vector<TypeParam> matrices;
    Codes expected;
    for (int i = 0; i < 9 * 9 * 9 * 9; ++i) {
      const std::array digits{1 + i % 9, 1 + i / 9 % 9, 1 + i / 81 % 9, 1 + i / 729};
      const bool singular = digits[0] * digits[3] == digits[1] * digits[2];
      for (int k = 0; (singular || i % 16 == 0) && k < 4; ++k) {
        matrices.push_back(static_cast<Real>(digits.at(k)) * (k < 2 ? top : bottom));
      }
      expected.resize(matrices.size() / 4, singular ? 2 : 0);
    }
    EXPECT_EQ(this->codes_of(matrices, 2), expected) << "rows scaled by " << top << ", " << bottom;
  }
}

TYPED_TEST(Singular, MostMatricesWithARowThatIsThreeTimesAnotherLoseAPivot) {
  using Real = detail::Real<TypeParam>;
  testkit::Random random{1};
  for (const auto& [n, count] : {std::pair<Index, Index>{3, 100}, {9, 100}, {33, 40}, {100, 20}}) {
    if (n > 33 && sizeof(Real) < 8) {
      break;
    }
    std::vector<TypeParam> matrices(count * n * n);
    std::ranges::generate(matrices, [&] { return static_cast<Real>(random.between(-999, 999)); });
    EXPECT_EQ(std::ranges::count(this->codes_of(matrices, n), 0), count) << "order " << n;
    for (Index row = 0; row < count * n; row += n) {
      for (Index j = 0; j < n; ++j) {
        matrices[(row + n - 1) * n + j] = Real{3} * matrices[row * n + j];
      }
    }
    EXPECT_LE(std::ranges::count(this->codes_of(matrices, n), 0), count * 15 / 100)
        << "order " << n;
  }
}

TYPED_TEST(Singular, OnlyAPivotThatIsMereRoundingErrorIsLost) {
  using Real = detail::Real<TypeParam>;
  using Limits = std::numeric_limits<Real>;
  const Real epsilon = Limits::epsilon();
  const Real infinity = Limits::infinity();
  const std::vector<TypeParam> matrices{1, 1,        1, 1 + 15 * epsilon,     //
                                        1, 1,        1, 1 + 17 * epsilon,     //
                                        1, infinity, 1, 1,                    //
                                        1, 1,        1, Limits::quiet_NaN(),  //
                                        0, 1,        0, 1};
  EXPECT_EQ(this->codes_of(matrices, 2), (Codes{2, 0, 0, 0, 1}));
  EXPECT_EQ(this->codes_of(matrices, 2, false), (Codes{0, 0, 0, 0, 1}));

  // The last pivot is what is left of two products whose sizes overflow when they are added.
  const Real big = std::ldexp(Real{1}, Limits::max_exponent - 1);
  for (const Real pivot : {Real{1}, big / 1024}) {
    EXPECT_EQ(this->codes_of({1, 0, big, 0, 1, -big, 1, 1, pivot}, 3), Codes{pivot == 1 ? 3 : 0});
  }
}

TYPED_TEST(Singular, ASolveReportsTheFirstZeroOnEachDiagonal) {
  Queue& on = this->queue;
  const std::vector<Index> orders{3, 0, 100, 2, 9, 3};
  const Codes expected{2, 0, 99, 0, 8, 0};
  constexpr Index room = 100 * 100;
  std::vector<TypeParam> values(room * orders.size(), 0);
  for (std::size_t i = 0; i < orders.size(); ++i) {
    for (Index k = 0; k < (expected[i] == 0 ? orders[i] : expected[i] - 1); ++k) {
      values[i * room + k * (orders[i] + 1)] = 1;
    }
  }
  const auto factors = uploaded(on, values);
  auto results = uploaded(on, values);
  const auto pivots = uploaded(on, Codes(117, -1));
  std::vector<Matrix<const TypeParam>> a;
  std::vector<Matrix<TypeParam>> x;
  std::vector<Matrix<TypeParam>> b;
  for (std::size_t i = 0; i < orders.size(); ++i) {
    a.push_back(col_major(factors.data() + i * room, orders[i], orders[i]));
    x.push_back(col_major(results.data() + i * room, orders[i], orders[i]));
    b.push_back(column(results.data() + i * room, orders[i]));
  }
  for (int routine = 0; routine < 4; ++routine) {
    auto info = uploaded(on, Codes(orders.size(), -1));
    routine == 0   ? potri(on, Uplo::upper, a, x, info.span())
    : routine == 1 ? potrs(on, Uplo::lower, a, b, info.span())
    : routine == 2 ? getri(on, a, pivots.span(), x, info.span())
                   : getrs(on, Op::adjoint, a, pivots.span(), b, info.span());
    EXPECT_EQ(download(on, info), expected) << "routine " << routine;
  }

  auto info = uploaded(on, Codes(3, -1));
  potrs(on, Uplo::lower, a[0], strided(b[0], 3, 3), info.span());
  EXPECT_EQ(download(on, info), (Codes{2, 2, 2}));
  potri(on, Uplo::lower, a[1], strided(x[1], 0, 3), info.span());
  EXPECT_EQ(download(on, info), (Codes{0, 0, 0}));
  EXPECT_TRUE(refused([&] { potri(on, Uplo::lower, a, x, info.span()); }, {"info", "needs 6"}));
}

}  // namespace
}  // namespace shoal::test
