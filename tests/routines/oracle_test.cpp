// The oracle itself.

#include "routines/fixture.hpp"

#include <algorithm>
#include <array>

namespace shoal::testkit {
namespace {

// Each judge must take the answer from paper in place of the library's, and nothing near it.
TEST(Oracle, GivesAnswersWorkedOutOnPaper) {
  const Value i{0, 1};
  Queue queue;
  const auto expect_element = [&](const char* routine, Index row, Index col, Value answer) {
    Recipe recipe = Recipe{routine_named(routine), Type::c64, 0}.resize(2, 1);
    recipe.beta.draw = Draw::zero;
    Problem problem = generate(recipe);
    problem.alpha.values = {problem.routine().alpha.real ? 2 : i};
    for (Operand& operand : problem.operands) {
      const auto values = operand.role.name == "A" ? std::array<Value, 4>{1.0 + i, 2, i, 3}
                                                   : std::array<Value, 4>{1, i, 0, 2};
      for (Index at = 0; at < 4; ++at) {
        operand.set(operand.items[0], at / 2, at % 2, values.at(at));
      }
    }
    Outcome outcome = run(queue, problem);
    const Operand& output = problem.output();
    for (const double error : {0.0, 1e-12}) {
      store(Type::c64, &outcome.output(problem)[output.locate(output.items[0], row, col)],
            answer + error);
      EXPECT_EQ(verify(problem, outcome).has_value(), error > 0) << routine;
    }
  };
  expect_element("gemm", 0, 1, i * (3.0 + i));
  expect_element("symm", 0, 1, i * (-1.0 + 3.0 * i));
  expect_element("hemm", 0, 1, i * -i);
  expect_element("syrk", 1, 0, i * (5.0 + i));
  expect_element("herk", 1, 0, 2.0 * (7.0 + i));
  expect_element("syr2k", 1, 0, i * (4.0 * i + 4.0));
  expect_element("her2k", 1, 0, i * (-2.0 * i) - i * 4.0);
  expect_element("trmm", 0, 1, i * (-1.0 + i));
}

// Positive terms make the sum in double err the most, and the scales make it leave its range.
TEST(Oracle, ItsShortCutAcceptsNothingThatLongDoubleRefuses) {
  Random random{1};
  std::array<int, 2> verdicts{};
  for (int round = 0; round < 4000; ++round) {
    const Type type = random.pick(blas_types);
    const Index k = random.pick({1, 2, 3, 5, 8, 13, 30, 500});
    const bool positive = random.one_in(2);
    const double scale = real_type(type) == Type::f32 ? 1 : random.pick({1.0, 1.0, 1e-160, 1e153});
    const auto draw = [&](Index, Index) {
      const Value value{random.number(), random.number()};
      return rounded(type, scale * (positive ? Value{std::abs(value.real())} : value));
    };
    Sum sum{type};
    sum.add(rounded(type, {random.number(), random.number()}), {1, k, draw}, {k, 1, draw});
    sum.add(random.pick({0, 1}), {1, 1, draw});
    const auto [value, tolerance] = sum.at(0, 0);
    for (const long double share : {0.0L, 0.5L, -0.9L, 0.97L, 1.001L, -1.001L, 1.1L, -3.0L}) {
      const Value computed{value + share * tolerance};
      const bool within = norm1(value - Wide{computed}) <= tolerance;
      ASSERT_EQ(sum.explains(0, 0, computed), within) << "round " << round << ", share " << share;
      ++verdicts.at(within ? 1 : 0);
    }
  }
  EXPECT_GT(std::ranges::min(verdicts), 10'000);
}

}  // namespace
}  // namespace shoal::testkit
