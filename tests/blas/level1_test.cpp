// Level 1 against its oracle, and the cases that random data does not reach.

#include "routines/fixture.hpp"
#include "runtime/harness.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>

namespace shoal::testkit {

namespace {

using test::download;
using test::refused;
using test::uploaded;

class VectorRoutine : public EveryRoutine {};

SHOAL_RUN_FOR_ROUTINES(VectorRoutine, routine.family == Family::level1);

TEST_P(VectorRoutine, AgreesOnShortColumnsAndRows) {
  for (int round = 0; round < 40; ++round) {
    Recipe recipe = random(21);
    (round % 4 == 0 ? recipe.size.m : recipe.size.n) = 1;
    ASSERT_TRUE(agrees(recipe, {.from_plan = round % 5 == 0}));
  }
}

TEST_P(VectorRoutine, AgreesAtEverySizeOfVectorTail) {
  for (Index length = 1; length <= 131; ++length) {
    ASSERT_TRUE(agrees(random_of_size({length, 1, 0}, 1 + length / 3 % 2)));
  }
}

TEST_P(VectorRoutine, AgreesAcrossCacheBlocks) {
  for (const Extent size : {Extent{40'003, 1, 0}, {131, 270, 0}, {3, 11'000, 0}, {17'000, 2, 0}}) {
    Recipe recipe = random_of_size(size, 2);
    recipe.count = Random{recipe.seed}.between(1, 2);
    ASSERT_TRUE(agrees(recipe));
  }
}

template <class T>
using LimitsOf = std::numeric_limits<RealOf<T>>;

template <class T>
class Level1 : public testing::Test {
 protected:
  using Real = RealOf<T>;
  using Values = std::vector<T>;

  /// The result of a reduction over the values, forwards or backwards in memory.
  template <class Result, class Routine>
  Result reduced(Values values, Routine routine, Index stride = 1) {
    if (stride < 0) {
      std::ranges::reverse(values);
    }
    const Buffer<T> x = uploaded(queue, values);
    Buffer<Result> result{queue, 1};
    routine(column(x.data() + (stride < 0 ? x.size() - 1 : 0), x.size(), stride), result.span());
    return download(queue, result)[0];
  }
  Real norm(const Values& values) {
    return reduced<Real>(values, [&](auto x, auto result) { nrm2(queue, x, result); });
  }
  Index largest(const Values& values, Index stride = 1) {
    return reduced<Index>(values, [&](auto x, auto result) { iamax(queue, x, result); }, stride);
  }

  Queue queue;
};

TYPED_TEST_SUITE(Level1, test::BlasTypes, );

TYPED_TEST(Level1, ANegativeStrideWalksBackFromTheFirstElement) {
  const auto x = uploaded(this->queue, std::vector<TypeParam>{1, 2, 3});
  auto y = uploaded(this->queue, std::vector<TypeParam>{0, 0, 0});
  axpy(this->queue, 1, column(x.data() + 2, 3, -1), column(y.data(), 3));
  EXPECT_EQ(download(this->queue, y), (std::vector<TypeParam>{3, 2, 1}));
}

TYPED_TEST(Level1, IamaxCountsFromZeroAndTakesTheFirstOfTies) {
  EXPECT_EQ(this->largest({1, -7, 7}), 1);
  EXPECT_EQ(this->largest({1, -7, 7}, -1), 1);
  EXPECT_EQ(this->largest({0, 0}), 0);
  EXPECT_EQ(this->largest({}), -1);
  if constexpr (detail::is_complex<TypeParam>) {
    EXPECT_EQ(this->largest({5, {3, 3}}), 1);
  }
  for (const Index first : {0, 255, 256, 16'383, 16'384, 39'998}) {
    std::vector<TypeParam> values(40'000, 1);
    values[first] = -2;
    values.back() = 2;
    EXPECT_EQ(this->largest(values), first);
  }
}

TYPED_TEST(Level1, IamaxPassesOverNaNUnlessItComesFirst) {
  const auto nan = LimitsOf<TypeParam>::quiet_NaN();
  for (const Index length : {4, 100, 40'000}) {
    std::vector<TypeParam> values(length, nan);
    values[length - 2] = LimitsOf<TypeParam>::infinity();
    EXPECT_EQ(this->largest(values), 0);
    values[0] = 1;
    EXPECT_EQ(this->largest(values), length - 2);
  }
}

TYPED_TEST(Level1, NormsNeitherOverflowNorUnderflowAtAnyScale) {
  for (int power = LimitsOf<TypeParam>::min_exponent - LimitsOf<TypeParam>::digits;
       power <= LimitsOf<TypeParam>::max_exponent - 3;
       power +=
       power > LimitsOf<TypeParam>::max_exponent - 20 ? 1 : LimitsOf<TypeParam>::digits / 4) {
    const RealOf<TypeParam> unit = std::ldexp(RealOf<TypeParam>{1}, power);
    ASSERT_EQ(this->norm({3 * unit, -4 * unit}), 5 * unit) << "2^" << power;
  }
  for (const RealOf<TypeParam> unit :
       {LimitsOf<TypeParam>::denorm_min(), LimitsOf<TypeParam>::min(),
        LimitsOf<TypeParam>::max() / 256}) {
    EXPECT_NEAR(this->norm(std::vector<TypeParam>(40'000, unit)) / unit, 200, 1e-2);
  }
  EXPECT_EQ(this->norm({LimitsOf<TypeParam>::min(), 1, LimitsOf<TypeParam>::max()}),
            LimitsOf<TypeParam>::max());
  if constexpr (sizeof(RealOf<TypeParam>) == 8) {
    EXPECT_DOUBLE_EQ(this->norm({3e200, 4e200}), 5e200);
  }
}

TYPED_TEST(Level1, NormsKeepInfinityAndNaN) {
  const auto infinity = LimitsOf<TypeParam>::infinity();
  for (const Index length : {3, 40'000}) {
    std::vector<TypeParam> values(length, 1);
    values[0] = values[1] = -infinity;
    EXPECT_EQ(this->norm(values), infinity);
    values.back() = LimitsOf<TypeParam>::quiet_NaN();
    EXPECT_TRUE(std::isnan(this->norm(values)));
  }
}

TYPED_TEST(Level1, ScalByZeroKeepsNaNAndAxpyByZeroReadsNothing) {
  auto x = uploaded(this->queue, std::vector<TypeParam>{LimitsOf<TypeParam>::quiet_NaN(), 2});
  auto y = uploaded(this->queue, std::vector<TypeParam>{1, 1});
  axpy(this->queue, 0, column(x.data(), 2), column(y.data(), 2));
  axpy(this->queue, 0, column<TypeParam>(nullptr, 2), column(y.data(), 2));
  scal(this->queue, 0, column(x.data(), 2));
  EXPECT_EQ(download(this->queue, y), (std::vector<TypeParam>{1, 1}));
  EXPECT_TRUE(std::isnan(std::real(download(this->queue, x)[0])));
  EXPECT_EQ(download(this->queue, x)[1], TypeParam{0});
}

TYPED_TEST(Level1, DividesInPlaceWithZeroOverZeroAsZero) {
  const auto huge = LimitsOf<TypeParam>::max() / 2;
  const auto tiny = LimitsOf<TypeParam>::min();
  auto top = uploaded(this->queue, std::vector<TypeParam>{6, 0, 0, huge, tiny, 1});
  const auto bottom = uploaded(this->queue, std::vector<TypeParam>{-2, 0, 5, huge, tiny, 0});
  divide(this->queue, top.span(), bottom.span(), top.span());
  auto found = download(this->queue, top);
  EXPECT_TRUE(std::isinf(std::real(found.back())));
  found.pop_back();
  EXPECT_EQ(found, (std::vector<TypeParam>{-3, 0, 0, 1, 1}));
  if constexpr (detail::is_complex<TypeParam>) {
    top = uploaded(this->queue, std::vector<TypeParam>{{-5, 10}, {1, 2}});
    divide(this->queue, top.span().first(1), top.span().last(1), top.span().last(1));
    EXPECT_LT(std::abs(download(this->queue, top)[1] - TypeParam{3, 4}), 1e-5);
  }
}

TYPED_TEST(Level1, AResultFeedsTheNextCallWithoutTheHost) {
  Queue& on = this->queue;
  const auto x = uploaded(on, std::vector<TypeParam>{1, 2});
  auto y = uploaded(on, std::vector<TypeParam>{3, 4});
  Buffer<TypeParam> result{on, 1};
  test::Hold hold{on};
  dot(on, column(x.data(), 2), column(y.data(), 2), result.span());
  gemm(on, indirect(result.data()), column(x.data(), 2), column(x.data(), 1), 0,
       column(y.data(), 2));
  hold.release();
  EXPECT_EQ(download(on, result), std::vector<TypeParam>{11});
  EXPECT_EQ(download(on, y), (std::vector<TypeParam>{11, 22}));
}

TYPED_TEST(Level1, TakesMoreItemsThanSixteenBitsCount) {
  constexpr Index count = 70'001;
  std::vector<TypeParam> values(2 * count);
  for (Index i = 0; i < count; ++i) {
    values[2 * i] = static_cast<RealOf<TypeParam>>(-i);
  }
  const auto x = uploaded(this->queue, values);
  Buffer<RealOf<TypeParam>> sums{this->queue, count};
  asum(this->queue, strided(column(x.data(), 2), 2, count), sums.span());
  const auto found = download(this->queue, sums);
  for (Index i = 0; i < count; ++i) {
    ASSERT_EQ(found[i], i);
  }
}

TEST(Level1Refusal, NamesTheCauseAndWritesNothing) {
  Queue queue;
  auto memory = test::filled(queue, 64, 1);
  double* const p = memory.data();
  const auto x = column(p, 4);
  const auto y = column(p + 32, 4);
  const auto xs = strided(x, 4, 3);
  const auto results = memory.span().last(2);
  const std::vector mixed{y, column(p + 40, 5)};
  const std::vector<double> three(3);

  EXPECT_TRUE(refused([&] { axpy(queue, 2, x, transposed(y)); }, {"axpy", "4x1", "1x4"}));
  EXPECT_TRUE(refused([&] { copy(queue, x, mixed); }, {"copy", "item 1", "4x1", "5x1"}));
  EXPECT_TRUE(refused([&] { axpy(queue, 2, xs, y); }, {"Y is a lone output", "3"}));
  EXPECT_TRUE(refused([&] { swap(queue, y, xs); }, {"swap", "X is a lone output"}));
  EXPECT_TRUE(refused([&] { scal(queue, three, mixed); }, {"scal", "X has 2", "alpha has 3"}));
  EXPECT_TRUE(refused([&] { scal(queue, 2, column(p, 2, 0)); }, {"X overlaps itself"}));
  EXPECT_TRUE(refused([&] { scal(queue, 2, strided(x, 3, 2)); }, {"item 1", "overlaps"}));
  EXPECT_TRUE(refused([&] { scal(queue, 2, column(p, -1)); }, {"negative", "-1"}));
  EXPECT_TRUE(refused([&] { scal(queue, 2, col_major(p, 4, 2, 3)); }, {"leading dimension"}));
  EXPECT_TRUE(refused([&] { scal(queue, 2, gathered(x, {p, nullptr})); }, {"item 1", "X", "null"}));
  EXPECT_TRUE(refused([&] { axpy(queue, 2, column<double>(nullptr, 4), y); }, {"X", "null"}));
  EXPECT_TRUE(refused([&] { rot(queue, x, y, 0, indirect(static_cast<double*>(nullptr))); },
                      {"rot: s", "null"}));
  EXPECT_TRUE(refused([&] { dot(queue, xs, y, results); }, {"dot", "results", "2", "3 items"}));
  EXPECT_TRUE(refused([&] { nrm2(queue, x, results); }, {"nrm2", "results"}));
  EXPECT_TRUE(
      refused([&] { asum(queue, Matrix<double>{p, 1L << 32, 1L << 32, 0, 0}, results.first(1)); },
              {"overflows"}));
  EXPECT_TRUE(refused([&] { divide(queue, results, memory.span().first(3), results); },
                      {"denominators 3"}));
  EXPECT_TRUE(refused([&] { copy(queue, x, column(p + 1, 4)); }, {"copy", "overlap"}));
  EXPECT_TRUE(refused([&] { gemv(queue, 1, col_major(p, 4, 2), col_major(p, 2, 2), 0, y); },
                      {"gemv", "x is 2x2", "column"}));
  EXPECT_TRUE(refused([&] { trsv(queue, Uplo::lower, Diag::unit, col_major(p, 3, 3), y); },
                      {"trsv", "x is 4x1"}));
  EXPECT_EQ(download(queue, memory), test::Doubles(64, 1));
}

}  // namespace
}  // namespace shoal::testkit
