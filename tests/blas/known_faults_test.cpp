// Faults that users of other libraries have met, each widened to every routine, type and form.
// answers_test.cpp has the instances that were reported.

#include "blas/fixture.hpp"
#include "validation/oracle.hpp"
#include "validation/random.hpp"

#include <array>
#include <cmath>
#include <future>
#include <limits>

namespace shoal::validation {
namespace {

TEST_P(EveryRoutine, ZeroScalarsKeepNaNOutOfTheResult) {
  for (const Form form : all_forms) {
    for (const Index size : {1, 6, 19, 209}) {
      for (const auto scalar : {&Recipe::alpha, &Recipe::beta}) {
        Recipe recipe = random_of_size(size, std::min<Index>(size, 11), 7, size < 100 ? 3 : 1);
        recipe.output.form = form;
        recipe.nulls = false;
        (recipe.*scalar).draw = Draw::zero;
        Problem problem = generate(recipe);
        for (Scalars* scalars : {&problem.alpha, &problem.beta}) {
          if (recipe.seed % 3 == 0 && scalars->values.front() == 0.0) {
            scalars->values.front() = {-0.0, -0.0};
          }
        }
        ASSERT_TRUE(agrees(problem));
      }
    }
  }
}

TEST_P(EveryRoutine, TakesNullForEmptyOperandsAndStillScales) {
  for (const Form form : all_forms) {
    for (const auto& [m, n, k] : {std::array{0, 3, 4}, std::array{3, 0, 4}, std::array{3, 4, 0},
                                  std::array{210, 205, 0}, std::array{0, 0, 0}}) {
      if (m > 100 && has_side(routine())) {
        continue;  // it has no k, so nothing would be empty
      }
      Recipe recipe = random_of_size(m, n, k, m < 100 ? 4 : 1);
      set_forms(recipe, form);
      recipe.nulls = true;
      ASSERT_TRUE(agrees(recipe));
    }
  }
}

TEST_P(EveryRoutine, TakesNullInputsWhenAPlainAlphaIsZero) {
  for (const Form form : all_forms) {
    for (const ScalarForm alpha : {ScalarForm::single, ScalarForm::per_item}) {
      Recipe recipe = random_of_size(3, 4, 5, 4);
      set_forms(recipe, form);
      recipe.alpha = {alpha, Draw::zero};
      recipe.nulls = true;
      ASSERT_TRUE(agrees(recipe));
    }
  }
}

TEST_P(EveryRoutine, SkipsEmptyItemsInAMixedBatch) {
  for (int round = 0; round < 10; ++round) {
    Recipe recipe = random_of_size(2, 2, 2, 30);
    set_forms(recipe, Form::range);
    recipe.mixed = true;
    ASSERT_TRUE(agrees(recipe));
  }
}

TEST_P(EveryRoutine, KeepsEveryConjugateInEveryOrderOfStorage) {
  if (!is_complex(type())) {
    GTEST_SKIP() << "real numbers are their own conjugates";
  }
  for (unsigned choices = 0; choices < 64; ++choices) {
    for (Recipe recipe : with_every_option(plain(5, 3, 2))) {
      Random draws{recipe.seed};
      unsigned bits = choices;
      for (OperandRecipe* operand : recipe.operands()) {
        operand->layout = (bits & 1U) != 0 ? Layout::row_major : Layout::col_major;
        operand->conjugate = (bits & 2U) != 0;
        operand->flip = draws.pick(all_flips);
        bits >>= 2U;
      }
      ASSERT_TRUE(agrees(recipe));
    }
  }
}

TEST_P(EveryRoutine, CopiesItsArgumentsBeforeItReturns) {
  for (const Form form : batch_forms) {
    Recipe recipe = random_of_size(4, 4, 3, 8);
    set_forms(recipe, form);
    recipe.alpha.form = recipe.beta.form = ScalarForm::per_item;
    recipe.side.per_item = recipe.uplo.per_item = recipe.diag.per_item = true;
    // submit() frees its ranges, and the second call's take their place on the heap and the stack.
    const Problem first = generate(recipe);
    recipe.seed = ~recipe.seed;
    const Problem second = generate(recipe);
    Staged first_memory{queue(), first};
    Staged second_memory{queue(), second};
    {
      std::promise<void> held;  // leaving the scope releases the queue, also on an exception
      queue().call([released = held.get_future()] { released.wait(); });
      submit(queue(), first, first_memory.addresses());
      submit(queue(), second, second_memory.addresses());
    }
    ASSERT_TRUE(passed(verify(first, first_memory.fetch())));
    ASSERT_TRUE(passed(verify(second, second_memory.fetch())));
  }
}

TEST_P(EveryRoutine, CountsItemsPast16Bits) {
  // The four types share out the forms and the counts, in another pairing for each routine.
  const auto turn = static_cast<std::size_t>(type()) + static_cast<std::size_t>(routine());
  const std::array counts{65535, 65536, 70001, 65537};
  Recipe recipe = plain(1, 1, 1, counts.at(static_cast<std::size_t>(type())));
  set_forms(recipe, batch_forms.at(turn % batch_forms.size()));
  recipe.alpha.form = all_scalar_forms.at(turn / 2 % all_scalar_forms.size());
  ASSERT_TRUE(agrees(recipe));
}

TEST_P(EveryRoutine, TakesADimensionPast16Bits) {
  ASSERT_TRUE(agrees(is_rank_update(routine()) ? plain(0, 1, 65537) : plain(1, 65537, 1)));
}

TEST_P(Gemm, SumsIntoTargetsPast16Bits) {
  Recipe recipe = plain(1, 1, 1, 70001);
  recipe.sums = 70001;
  ASSERT_TRUE(agrees(recipe));
}

struct Position {
  Index row = 0;
  Index col = 0;
};

/// Whether the result at `at` depends on the element `from` of A, or else of B.
bool depends(const Recipe& recipe, bool on_a, Position from, Position at) {
  if (is_rank_update(recipe.routine)) {
    return at.row == from.row || at.col == from.row;
  }
  Uplo uplo = recipe.uplo.value;
  if (recipe.side.value == Side::right) {  // the transpose of a left-sided problem
    std::swap(from.row, from.col);
    std::swap(at.row, at.col);
    uplo = uplo == Uplo::lower ? Uplo::upper : Uplo::lower;
  }
  const bool downstream = in_triangle(uplo, at.row, from.row);
  if (!on_a) {
    return at.col == from.col && (downstream || !is_triangular(recipe.routine));
  }
  switch (recipe.routine) {
    case Routine::symm:
    case Routine::hemm: return at.row == from.row || at.row == from.col;
    case Routine::trsm: return downstream;
    default: return at.row == from.row;
  }
}

/// Makes one element of item 0 infinite, and looks where in the batch it goes.
testing::AssertionResult contains_an_infinity(Queue& queue, const Recipe& recipe, bool in_a) {
  Problem problem = generate(recipe);
  Operand& operand = in_a ? problem.a : has_input_b(recipe.routine) ? problem.b : problem.output;
  const View& source = operand.items.front();
  Random random{recipe.seed};
  Position from{random.between(0, source.rows - 1), random.between(0, source.cols - 1)};
  while (in_a && has_side(recipe.routine) &&
         (from.row == from.col || !in_triangle(recipe.uplo.value, from.row, from.col))) {
    from = {random.between(0, source.rows - 1), random.between(0, source.cols - 1)};
  }
  operand.set(source, from.row, from.col, std::numeric_limits<double>::infinity());

  // Complex products and substitution may take one infinity from another; nothing else does.
  const bool may_cancel = is_complex(recipe.type) || recipe.routine == Routine::trsm;
  const Bytes image = run(queue, problem).output;
  for (Index item = 0; item < problem.count; ++item) {
    const View& view = problem.output.items[item];
    for (Index i = 0; i < view.rows * view.cols; ++i) {
      const Position at{i % view.rows, i / view.rows};
      const long double found = norm1(problem.output.get(view, at.row, at.col, image));
      const bool reached = item == 0 && depends(recipe, in_a, from, at);
      if (problem.writes(item, at.row, at.col) &&
          (std::isfinite(found) == reached || (std::isnan(found) && !may_cancel))) {
        return testing::AssertionFailure()
               << "an infinity at " << (in_a ? "A(" : "B(") << from.row << ", " << from.col
               << ") of item 0 gave the magnitude " << found << " at (" << at.row << ", " << at.col
               << ") of item " << item << " in " << describe(problem);
      }
    }
  }
  return testing::AssertionSuccess();
}

TEST_P(EveryRoutine, NoPaddingZeroMeetsAnInfinity) {
  const bool has_b = has_input_b(routine()) || is_triangular(routine());
  for (const Index size : {2, 3, 5, 9, 17, 35, 70, 215}) {
    for (Recipe recipe : with_every_option(plain(size, size, 6, size < 30 ? 3 : 1))) {
      if (size > 30 && has_side(routine())) {
        (recipe.side.value == Side::left ? recipe.n : recipe.m) = 10;
      }
      if (!sampled()) {
        continue;
      }
      Random draws{recipe.seed};
      for (OperandRecipe* operand : recipe.operands()) {
        operand->layout = draws.pick({Layout::col_major, Layout::row_major, Layout::general});
      }
      ASSERT_TRUE(contains_an_infinity(queue(), recipe, true));
      ASSERT_TRUE(!has_b ? testing::AssertionSuccess()
                         : contains_an_infinity(queue(), recipe, false));
    }
  }
}

}  // namespace
}  // namespace shoal::validation
