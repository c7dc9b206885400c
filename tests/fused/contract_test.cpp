// What a fused function promises beside its arithmetic.

#include "fused/fixture.hpp"

#include <gmock/gmock.h>

namespace shoal::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::IsNan;

TEST_F(Fuse, CallsTheBodyOnceForEachCombinationOfShapesAndRunsNothing) {
  auto x = stack(1, 1, Doubles(13, 1));
  double* const data = x.memory.data();
  const std::vector items{column(data, 2), column(data + 2, 3), column(data + 5, 2, 2),
                          column(data + 8, 0), column(data + 10, 3)};
  std::vector<Index> seen;
  const Plan plan = fuse(
      queue,
      [&](auto& a) {
        seen.push_back(a.rows());
        a = a * a.rows();
      },
      items);
  EXPECT_THAT(seen, ElementsAre(2, 3, 0));
  EXPECT_THAT(x.values(), Each(1));
  queue.run(plan);
  queue.run(queue.plan([&] { queue.run(plan); }));
  EXPECT_THAT(x.values(), ElementsAre(4, 4, 9, 9, 9, 4, 1, 4, 1, 1, 9, 9, 9));
  EXPECT_EQ(seen.size(), 3U);
}

TEST_F(Fuse, ReadsAnItemBeforeItWritesAnyOfIt) {
  for (const Index count : {1, 70}) {
    auto a = stack(2, 2, repeated<double>({1, 2, 3, 4}, count));
    auto b = stack(2, 2, repeated<double>({5, 6, 7, 8}, count));
    queue.run(fuse(
        queue, [](auto& x, auto& y) { x = transposed(std::exchange(y, x)); }, a.all(), b.all()));
    EXPECT_EQ(a.values(), repeated<double>({5, 7, 6, 8}, count));
    EXPECT_EQ(b.values(), repeated<double>({1, 2, 3, 4}, count));
    queue.run(fuse(queue, [](auto& x, auto y) { x = y * y; }, b.all(), transposed(b.all())));
    EXPECT_EQ(b.values(), repeated<double>({7, 15, 10, 22}, count));
  }
}

TEST_F(Fuse, ValuesAreIndependentOfTheirCopies) {
  auto a = stack(2, 1, {1, 2});
  auto b = stack(2, 1, {0, 0});
  queue.run(fuse(
      queue,
      [](auto& x, auto& y) {
        auto copy = x + 1;
        y = copy;
        copy.set(0, 0, 9);
        x *= 10;
        x -= copy;
      },
      a.item(), b.item()));
  EXPECT_THAT(a.values(), ElementsAre(1, 17));
  EXPECT_THAT(b.values(), ElementsAre(2, 3));
}

TEST_F(Fuse, SharedOperandsAreReadAtEachRun) {
  auto x = stack(1, 1, Doubles(40, 1));
  auto s = stack(1, 1, {2});
  const Plan plan = fuse(queue, [](auto& a, auto b) { a = a * (b + 1); }, x.all(), s.item());
  queue.run(plan);
  queue.fill(s.memory.data(), 1, 4.0);
  queue.run(plan);
  EXPECT_THAT(x.values(), Each(15));
}

TEST_F(Fuse, AProductSkipsStructuralZerosEvenBesideAnInfinity) {
  auto x = stack(2, 2, repeated<double>({infinity, 1, 2, 3}, 9));
  auto y = stack(2, 2, Doubles(36, -1));
  queue.run(fuse(
      queue,
      [](auto& result, auto a) {
        auto pick = Real::zeros(2, 2);
        pick.set(0, 1, a(1, 1));
        result = pick * a + Real::identity(2) * a;
      },
      y.all(), x.all()));
  EXPECT_EQ(y.values(), repeated<double>({infinity, 1, 11, 3}, 9));
  queue.run(fuse(
      queue, [](auto& result, auto a) { result = (0 * a.block(0, 1, 2, 1)) * a.block(0, 0, 1, 2); },
      y.all(), x.all()));
  EXPECT_THAT(y.values().front(), IsNan());  // a number is not structural
}

TEST_F(Fuse, AZeroThatComesOutOfASolveOrAChoiceIsANumber) {
  auto x = stack(2, 1, repeated<double>({1, infinity}, 9));
  auto y = stack(3, 1, Doubles(27));
  queue.run(fuse(
      queue,
      [](auto& result, auto a) {
        const auto one = Real::identity(2);
        result.set(0, 0, (solve_triangular(Uplo::lower, one, one) * a)(0, 0));
        result.set(1, 0, (select(a(0, 0) < 0 || a(0, 0) > 2, Real::zeros(2, 2), one) * a)(0, 0));
        result.set(2, 0, 1 / -Real::zeros(1, 1));
      },
      y.all(), x.all()));
  EXPECT_THAT(download(queue, y.memory.data(), 3), ElementsAre(IsNan(), IsNan(), infinity));
}

TEST_F(Fuse, AnOperandThatIsSetInPartsIsNotRead) {
  auto x = stack(1, 1, {1, 2, 3});
  auto y = stack(1, 2, {10, 20});
  queue.run(fuse(
      queue,
      [](auto& u, auto a) {
        u.set(0, 0, a);
        u.set(0, 1, 2 * u(0, 0));
      },
      summed(y.item(), {0, 0, 0}), x.all()));
  EXPECT_THAT(y.values(), ElementsAre(16, 32));
}

TEST_F(Fuse, ABodyThatAssignsNothingStillChecks) {
  auto x = stack(1, 1, {1, -1});
  auto info = uploaded(queue, Codes(2, -1));
  queue.run(fuse(queue, info.span(), [](auto a) { std::ignore = cholesky(a); }, x.all()));
  EXPECT_THAT(download(queue, info), ElementsAre(0, 1));
}

TEST_F(Fuse, EmptyItemsAreNoWork) {
  const KernelLog log;
  queue.run(fuse(
      queue, [](auto& a) { a = -a; },
      strided(col_major<double>(nullptr, 0, 0), 0, Index{1} << 40)));
  EXPECT_THAT(log.all(), ElementsAre());
}

// Only a GPU keeps them in the pool.
TEST_F(Fuse, IntermediatesTakeTheRoomOfAFewValues) {
  constexpr Index n = 64;
  auto x = stack(n, n, Doubles(2 * n * n, 1));
  const Index before = queue.device().pool().stats().in_use;
  const Plan plan = fuse(
      queue,
      [&](auto& a) {
        auto rest = a;
        for (Index k = n - 1; k > 0; --k) {
          rest = rest.block(1, 1, k, k) + 1;
          a = a + Real::identity(n) * (k % 2);
        }
        a = a + rest;
      },
      x.all());
  EXPECT_LT(queue.device().pool().stats().in_use - before, Index{2} << 20);
  queue.run(plan);
  EXPECT_EQ(x.values().back(), 1 + n / 2 + n);
}

TEST_F(Fuse, OnlyTheNamedTriangleCounts) {
  auto a = stack(2, 2, repeated<double>({4, 2, std::nan(""), 10}, 9));
  auto l = stack(2, 2, Doubles(36, -1));
  auto s = stack(2, 2, Doubles(36, -1));
  queue.run(fuse(
      queue,
      [](auto& factor, auto& whole, auto given) {
        factor = cholesky(given);
        whole = symmetric(Uplo::upper, transposed(given));
      },
      l.all(), s.all(), a.all()));
  EXPECT_EQ(l.values(), repeated<double>({2, 1, 0, 3}, 9));
  EXPECT_EQ(s.values(), repeated<double>({4, 2, 2, 10}, 9));
}

// The first needs x > 0, and the second x != 4.
void two_solves(Real& y, const Real& x) {
  const Real root = cholesky(x);
  y = solve(root - 2, root) + 0 * determinant(0 * x);
}

TEST_F(Fuse, InfoNamesTheFirstStepThatFailsAndOnlyThatItemIsSpoilt) {
  auto x = stack(1, 1, repeated<double>({9, -1, 4, 16, infinity}, 9));
  auto y = stack(1, 1, Doubles(45));
  auto info = uploaded(queue, Codes(45, -1));
  queue.run(fuse(queue, info.span(), two_solves, y.all(), x.all()));
  EXPECT_EQ(download(queue, info), repeated<std::int32_t>({0, 1, 2, 0, 1}, 9));
  const Doubles found = y.values();
  for (auto item = found.begin(); item != found.end(); item += 5) {
    EXPECT_THAT(Doubles(item, item + 5), ElementsAre(3, IsNan(), IsNan(), 2, IsNan()));
  }
}

TEST_F(Fuse, WithoutInfoTheNextSyncNamesTheFirstItemAndLaterWorkRuns) {
  Doubles values(5000, 9);
  values[4700] = -1;
  values[1234] = 4;
  auto x = stack(1, 1, values);
  auto y = stack(1, 1, values);
  const Plan plan = fuse(queue, two_solves, y.all(), x.all());
  queue.run(queue.plan([&] { queue.run(plan); }));
  queue.fill(x.memory.data() + 1234, 1, 16.0);
  EXPECT_TRUE(throws<NumericalError>([&] { queue.sync(); },
                                     {"item 1234", "number 2", "contract_test.cpp"}));
  EXPECT_EQ(std::ranges::count(y.values(), 3), 4998);
  queue.run(plan);
  EXPECT_TRUE(throws<NumericalError>([&] { queue.sync(); }, {"item 4700", "number 1"}));
  queue.fill(x.memory.data() + 4700, 1, 16.0);
  queue.run(plan);
  EXPECT_EQ(y.values()[4700], 2);
}

TEST_F(Fuse, AFailureInMixedSizesHasTheCallersNumber) {
  auto x = stack(1, 1, {1, 0, 0, 1, 1, 1, 1, 1, 1, 0});
  double* const data = x.memory.data();
  const std::vector items{col_major(data, 2, 2), col_major(data + 4, 1, 1),
                          col_major(data + 9, 1, 1), col_major(data + 5, 2, 2)};
  queue.run(fuse(queue, [](auto& a) { a = inverse(a); }, items));
  EXPECT_TRUE(throws<NumericalError>([&] { queue.sync(); }, {"item 2"}));
}

TEST_F(Fuse, OnAnImmediateQueueRunThrowsOnceTheWholePlanHasRun) {
  Queue immediate{queue.device(), Mode::immediate};
  Stack<double> x(immediate, 1, 1, {0, 0, 0});
  const Plan invert = fuse(immediate, [](auto& a) { a = inverse(a); }, strided(x.item(), 1, 2));
  const Plan plan = immediate.plan([&] {
    immediate.fill(x.memory.data(), 1, 2.0);
    immediate.run(invert);
    immediate.fill(x.memory.data() + 2, 1, 7.0);
  });
  EXPECT_TRUE(throws<NumericalError>([&] { immediate.run(plan); }, {"item 1"}));
  EXPECT_THAT(x.values(), ElementsAre(0.5, IsNan(), 7));
  immediate.fill(x.memory.data(), 3, 4.0);
  immediate.run(plan);
  EXPECT_THAT(x.values(), ElementsAre(0.5, 0.25, 7));
}

TEST_F(Fuse, ASyncThatThrowsAnotherFailureLeavesNoneForTheNext) {
  auto x = stack(1, 1, {0});
  const Plan plan = fuse(queue, [](auto& a) { a = inverse(a); }, x.item());
  queue.run(plan);
  queue.call(failing(3));
  testing::internal::CaptureStderr();
  EXPECT_EQ(planted_in([&] { queue.sync(); }), 3);
  EXPECT_TRUE(mentions(testing::internal::GetCapturedStderr(), {"shoal: ", "item 0"}));
  queue.fill(x.memory.data(), 1, 4.0);
  queue.run(plan);
  EXPECT_THAT(x.values(), ElementsAre(0.25));
}

TEST_F(Fuse, TheSolvesOfAPlanShareTheirWorkspace) {
  auto x = stack(2, 2, repeated<double>({2, 0, 0, 4}, 500));
  auto info = uploaded(queue, Codes(500));
  const auto bytes_for = [&](int calls) {
    const Plan plan = queue.plan([&] {
      for (int call = 0; call < calls; ++call) {
        inverse(queue, x.all(), x.all(), info.span());
      }
    });
    queue.run(plan);
    EXPECT_EQ(x.values().back(), 4);
    return queue.device().pool().stats().in_use;
  };
  EXPECT_EQ(bytes_for(2), bytes_for(8));
}

TEST_F(Fuse, AnItemThatFailsAddsNothingToASum) {
  auto x = stack(1, 1, {9, -1, 16, 4, 9});
  auto y = stack(1, 1, {100, 200, 300});
  auto info = uploaded(queue, Codes(5));
  queue.run(fuse(queue, info.span(), two_solves, summed(y.all(), {0, 0, 0, 1, 2}), x.all()));
  EXPECT_THAT(y.values(), ElementsAre(105, 200, 303));
}

TEST_F(Fuse, LongSumsKeepGrowing) {
  constexpr Index count = 300'000;
  Stack<float> x(queue, 1, 1, std::vector(count, 1.0F));
  Stack<float> y(queue, 1, 1, {0x1p24F});
  const std::vector<int> targets(count);
  axpy(queue, 1, x.all(), summed(y.item(), targets));
  EXPECT_NEAR(y.values()[0], 0x1p24 + count, 2);
  queue.run(fuse(
      queue, [](auto& total, auto all) { total = sum(all * 0.1) + norm(all); }, y.item(),
      column(x.memory.data(), count)));
  EXPECT_NEAR(y.values()[0], 0.1 * count + std::sqrt(count), 0.1);
}

template <class T>
class RealFunctions : public testing::Test {
 protected:
  using Limits = std::numeric_limits<T>;

  template <class Body>
  void expect_as_in_c(std::vector<T> numbers, const Body& body, long double (*exact)(long double)) {
    numbers.insert(numbers.end(),
                   {0, -T{0}, 1, -1, Limits::infinity(), -Limits::infinity(), Limits::max(),
                    Limits::lowest(), Limits::denorm_min(), Limits::quiet_NaN()});
    Stack<T> x(queue, 1, 1, numbers);
    queue.run(fuse(queue, body, x.all()));
    const std::vector<T> found = x.values();
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const auto wanted = static_cast<T>(exact(numbers[i]));
      ASSERT_TRUE(found[i] == wanted || (std::isnan(found[i]) && std::isnan(wanted)) ||
                  (std::isfinite(wanted) &&
                   std::abs(found[i] - wanted) <=
                       3 * std::max(std::abs(wanted) * Limits::epsilon(), Limits::denorm_min())))
          << "of " << numbers[i] << " it is " << found[i] << ", not " << wanted;
    }
  }

  Queue queue;
};
using RealTypes = testing::Types<float, double>;
TYPED_TEST_SUITE(RealFunctions, RealTypes, );

TYPED_TEST(RealFunctions, AreRightOverTheWholeRange) {
  using T = TypeParam;
  const double most = std::numeric_limits<T>::max_exponent * 1.1;
  std::vector<T> powers;
  std::vector<T> exponents;
  for (int i = -2000; i <= 2000; ++i) {
    powers.insert(powers.end(),
                  {std::exp2(static_cast<T>(most * i / 2000)), static_cast<T>(1 + i / 4001.0)});
    exponents.insert(exponents.end(),
                     {static_cast<T>(most * i / 2500), static_cast<T>(i / 1999.0)});
  }
  this->expect_as_in_c(powers, [](auto& x) { x = log(x); }, logl);
  this->expect_as_in_c(exponents, [](auto& x) { x = exp(x); }, expl);
  this->expect_as_in_c(powers, [](auto& x) { x = sqrt(x); }, sqrtl);
  this->expect_as_in_c(powers, [](auto& x) { x = norm(x); }, fabsl);
}

TEST_F(Fuse, MinAndMaxPassOnNaNAndOnlyInequalityIsTrueOfIt) {
  auto x = stack(4, 1, repeated<double>({std::nan(""), 0, 0, 0}, 9));
  queue.run(fuse(
      queue,
      [](auto& a) {
        const auto n = a(0, 0);
        a.set(0, 0, min(n, 1) + 0 * max(1, n));
        a.set(1, 0, select(min(1, n) == 1, 1, 2) + select(max(n, 1) == 1, 10, 20));
        a.set(2, 0, select(n < 1, 1, 0) + select(n >= 1, 1, 0) + select(n == +n, 1, 0));
        a.set(3, 0, select(n != 1, 1, 0));
      },
      x.all()));
  EXPECT_THAT(download(queue, x.memory.data() + 32, 4), ElementsAre(IsNan(), 22, 0, 1));
}

}  // namespace
}  // namespace shoal::test
