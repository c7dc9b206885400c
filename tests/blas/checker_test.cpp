// The checker is only worth what it catches: each test plants an error in a right answer, or has
// the library solve a slightly different problem.

#include "blas/fixture.hpp"
#include "validation/device_check.hpp"
#include "validation/oracle.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <set>
#include <stdexcept>

namespace shoal::validation {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string complaint(const Problem& problem, const Outcome& outcome) {
  return verify(problem, outcome).value_or("no complaint");
}

/// The outcome, with one element of item 1 of the output changed.
Outcome altered(const Problem& problem, Outcome outcome, Index row, Index col,
                const std::function<Value(Value)>& change) {
  std::byte* element = &outcome.output[problem.output.locate(problem.output.items[1], row, col)];
  store(problem.output.type, element, change(load(problem.output.type, element)));
  return outcome;
}

TEST_P(EveryRoutine, CheckerCatchesAnErrorOfAThousandRoundingsInAnyElement) {
  const Problem problem = generate(plain(3, 3, 3, 2));
  const Outcome right = run(queue(), problem);
  ASSERT_TRUE(passed(verify(problem, right)));
  const double error = 1000 * limits(type()).unit_roundoff;
  for (Index row = 0; row < 3; ++row) {
    for (Index col = 0; col <= row; ++col) {
      const Value direction = is_complex(type()) && col % 2 == 0 ? Value{0, 1} : Value{1};
      const Outcome wrong = altered(problem, right, row, col, [&](Value value) {
        return value + direction * error * (1 + std::abs(value));
      });
      EXPECT_THAT(complaint(problem, wrong), HasSubstr("item 1"));
    }
  }
}

TEST_P(EveryRoutine, CheckerCatchesNaNAndInfinityAndNamesTheSeed) {
  const Problem problem = generate(plain(3, 3, 3, 2));
  const Outcome right = run(queue(), problem);
  for (const double bad : {std::nan(""), HUGE_VAL}) {
    const Outcome wrong = altered(problem, right, 2, 2, [&](Value) { return bad; });
    EXPECT_THAT(complaint(problem, wrong),
                AllOf(HasSubstr("item 1"), HasSubstr(std::string{name(routine())}),
                      HasSubstr("seed " + std::to_string(problem.recipe.seed))));
  }
}

TEST_P(EveryRoutine, CheckerCatchesAChangeToAnyByteOutsideTheResult) {
  Recipe recipe = plain(2, 2, 2, 2);
  recipe.alpha.form = recipe.beta.form = ScalarForm::indirect_span;
  for (OperandRecipe* operand : recipe.operands()) {
    *operand = {.layout = Layout::general, .spacing = Spacing::gapped, .margin = 16};
  }
  const Problem problem = generate(recipe);
  Outcome outcome = run(queue(), problem);
  std::set<const std::byte*> result;
  for (const View& view : problem.output.items) {
    for (Index i = 0; i < 4 * size_of(type()); ++i) {
      const Index row = i % 2;
      const Index col = i / 2 % 2;
      if (row >= col || !is_rank_update(routine())) {
        result.insert(&outcome.output[problem.output.locate(view, row, col) + i / 4]);
      }
    }
  }
  for (Bytes* image : {&outcome.alpha, &outcome.beta, &outcome.a, &outcome.b, &outcome.output}) {
    for (std::byte& byte : *image) {
      if (!result.contains(&byte)) {
        byte ^= std::byte{1};
        ASSERT_THAT(complaint(problem, outcome), HasSubstr("not part of the result"));
        byte ^= std::byte{1};
      }
    }
  }
}

TEST_P(EveryRoutine, CheckerCatchesZeroBeingAddedToPadding) {
  Recipe recipe = plain(3, 3, 3, 2);
  recipe.output.layout = Layout::padded_cols;
  const Problem problem = generate(recipe);
  Outcome outcome = run(queue(), problem);
  std::byte* padding = &outcome.output[problem.output.locate(problem.output.items[1], 3, 0)];
  const volatile double zero = 0;
  store(type(), padding, load(type(), padding) + double{zero});
  EXPECT_THAT(complaint(problem, outcome), HasSubstr("not part of the result"));
}

TEST_P(EveryRoutine, CheckerCatchesTheAnswerToANeighbouringProblem) {
  Recipe recipe = plain(40, 40, 40, 2);
  recipe.diag = {Diag::unit};
  const Problem problem = generate(recipe);
  const auto expect_caught = [&](const char* mistake, bool applies, auto change) {
    Problem other = problem;
    change(other);
    EXPECT_TRUE(!applies || verify(problem, run(queue(), other))) << mistake;
  };
  expect_caught("the other side", has_side(routine()),
                [](Problem& p) { p.side.values[0] = Side::right; });
  expect_caught("the other triangle", routine() != Routine::gemm,
                [](Problem& p) { p.uplo.values[0] = Uplo::upper; });
  expect_caught("a unit diagonal read", is_triangular(routine()),
                [](Problem& p) { p.diag.values[0] = Diag::non_unit; });
  expect_caught("a lost conjugate", is_complex(type()),
                [](Problem& p) { p.a.first.conjugate = true; });
  expect_caught("beta ignored", !is_triangular(routine()),
                [](Problem& p) { p.beta.values[0] = 1; });
  expect_caught("the last term lost", routine() == Routine::gemm,
                [](Problem& p) { p.a.first.cols = p.b.first.rows = 39; });
  expect_caught("the last item lost", true, [](Problem& p) {
    for (Operand* operand : {&p.a, &p.b, &p.output}) {
      operand->levels = {{0, 1}};
    }
  });
}

TEST_P(EveryRoutine, GeneratorPoisonsExactlyWhatMustNotBeRead) {
  const auto numbers = [](const Operand& operand) {
    const Type part = real_type(operand.type);
    Index found = 0;
    for (Index at = 0; at < std::ssize(operand.memory); at += size_of(part)) {
      found += std::isnan(load(part, &operand.memory[at]).real()) ? 0 : 1;
    }
    return found;
  };
  const Index parts = is_complex(type()) ? 2 : 1;
  const Index triangle = 6 * parts + 4 * (is_hermitian(routine()) ? 1 : parts);
  Recipe recipe = plain(4, 4, 4);
  recipe.a.layout = recipe.output.layout = Layout::general;
  EXPECT_EQ(numbers(generate(recipe).a), has_side(routine()) ? triangle : 16 * parts);
  EXPECT_EQ(numbers(generate(recipe).output), is_rank_update(routine()) ? triangle : 16 * parts);
  recipe.diag = {Diag::unit};
  EXPECT_EQ(numbers(generate(recipe).a) == 6 * parts, is_triangular(routine()));
  recipe.alpha.draw = recipe.beta.draw = Draw::zero;
  const Problem idle = generate(recipe);
  EXPECT_EQ(numbers(idle.a) + numbers(idle.b) + numbers(idle.output), 0);
}

TEST_P(Gemm, GeneratorRepeatsASeedAndReachesEveryKindOfView) {
  std::set<std::string> seen;
  for (int round = 0; round < 200; ++round) {
    const Recipe recipe = random(6);
    const Problem problem = generate(recipe);
    ASSERT_TRUE(untouched(problem) == untouched(generate(recipe)));
    for (const View& view : problem.a.items) {
      seen.insert(view.null ? "null" : view.conjugate ? "conjugated" : "plain");
      seen.insert(view.row_stride < 0 ? "negative" : view.row_stride == 0 ? "zero" : "positive");
      seen.insert(view.rows == problem.a.items.front().rows ? "uniform" : "mixed");
    }
  }
  EXPECT_THAT(seen, testing::UnorderedElementsAre("null", "conjugated", "plain", "negative", "zero",
                                                  "positive", "uniform", "mixed"));
}

TEST_P(Trsm, CheckerCatchesAWrongSolutionOnASubnormalDiagonal) {
  Recipe recipe = plain(1, 1, 0, 2);
  recipe.alpha.draw = Draw::one;
  Problem problem = generate(recipe);
  const double tiny = limits(type()).smallest_normal / 8;
  problem.a.set(problem.a.items[1], 0, 0, tiny);
  problem.output.set(problem.output.items[1], 0, 0, 2 * tiny);
  const Outcome outcome = run(queue(), problem);
  const auto answer = [&](double x) {
    return verify(problem, altered(problem, outcome, 0, 0, [x](Value) { return x; }));
  };
  EXPECT_FALSE(answer(2));
  EXPECT_TRUE(answer(2.001));
  EXPECT_TRUE(answer(0));
}

Dense two_by_two(Value a, Value b, Value c, Value d) {
  Dense dense{2, 2};
  dense(0, 0) = a;
  dense(0, 1) = b;
  dense(1, 0) = c;
  dense(1, 1) = d;
  return dense;
}

TEST(Oracle, GivesAnswersWorkedOutOnPaper) {
  const Value i{0, 1};
  Item item;
  item.alpha = i;
  item.a = two_by_two(1.0 + i, 2, i, 3);
  item.b = two_by_two(1, i, 0, 2);
  const auto element = [&](Routine routine, Index row, Index col) {
    Sum sum{Type::c64, 2, 2};
    add_products(sum, routine, item);
    return Value{sum.value(row, col)};
  };
  EXPECT_EQ(element(Routine::gemm, 0, 1), i * (3.0 + i));
  EXPECT_EQ(element(Routine::symm, 0, 1), i * (-1.0 + 3.0 * i));
  EXPECT_EQ(element(Routine::hemm, 0, 1), i * -i);
  EXPECT_EQ(element(Routine::syrk, 1, 0), i * (5.0 + i));
  EXPECT_EQ(element(Routine::herk, 1, 0), i * (7.0 + i));
  EXPECT_EQ(element(Routine::syr2k, 1, 0), i * (4.0 * i + 4.0));
  EXPECT_EQ(element(Routine::her2k, 1, 0), i * (-2.0 * i) - i * 4.0);
  EXPECT_EQ(element(Routine::trmm, 0, 1), i * (-1.0 + i));
}

TEST(DeviceCheck, ReportsAnExceptionAsItsFailure) {
  const DeviceCheck check{"group", "name",
                          [](const Device&) -> Failure { throw std::runtime_error{"on fire"}; }};
  EXPECT_THAT(check.run(Device::best()).value_or(""), HasSubstr("on fire"));
}

}  // namespace
}  // namespace shoal::validation
