// Faults that users of other libraries have met, each widened to every level-3 routine, type and
// form. answers_test.cpp has the instances that were reported.

#include "routines/fixture.hpp"
#include "testkit/oracle.hpp"
#include "testkit/random.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace shoal::testkit {
namespace {

TEST_P(Level3, ZeroScalarsKeepNaNOutOfTheResult) {
  for (const Form form : all_forms) {
    for (const Index size : {1, 6, 19, 209}) {
      for (const auto scalar : {&Recipe::alpha, &Recipe::beta}) {
        Recipe recipe = random_of_size({size, std::min<Index>(size, 11), 7}, size < 100 ? 3 : 1);
        recipe.output().form = form;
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

TEST_P(Level3, ScalesALargeOutputWhenTheInputsAreEmptyAndNull) {
  if (routine().takes.side) {
    GTEST_SKIP() << "it has no k, so nothing would be empty";
  }
  for (const Form form : all_forms) {
    Recipe recipe = random_of_size({210, 205, 0}, 1).set(form);
    recipe.nulls = true;
    ASSERT_TRUE(agrees(recipe));
  }
}

TEST_P(Level3, TakesNullInputsWhenAPlainAlphaIsZero) {
  for (const Form form : all_forms) {
    for (const ScalarForm alpha : {ScalarForm::single, ScalarForm::per_item}) {
      Recipe recipe = random_of_size({3, 4, 5}, 4);
      recipe.set(form);
      recipe.alpha = {alpha, Draw::zero};
      recipe.nulls = true;
      ASSERT_TRUE(agrees(recipe));
    }
  }
}

TEST_P(Level3, KeepsEveryConjugateInEveryOrderOfStorage) {
  if (!is_complex(type())) {
    GTEST_SKIP() << "real numbers are their own conjugates";
  }
  for (unsigned choices = 0; choices < 1U << (2 * routine().matrices.size()); ++choices) {
    for (Recipe recipe : with_every_option(plain({5, 3, 2}))) {
      Random draws{recipe.seed};
      unsigned bits = choices;
      for (OperandRecipe& operand : recipe.operands) {
        operand.layout = (bits & 1U) != 0 ? Layout::row_major : Layout::col_major;
        operand.conjugate = (bits & 2U) != 0;
        operand.flip = draws.pick(all_flips);
        bits >>= 2U;
      }
      ASSERT_TRUE(agrees(recipe));
    }
  }
}

TEST_P(Level3, CountsItemsPast16Bits) {
  // The four types share out the forms and the counts, in another pairing for each routine.
  const auto of_type = std::ranges::find(blas_types, type()) - blas_types.begin();
  const auto turn = static_cast<std::size_t>(&routine() - all_routines().data() + of_type);
  Recipe recipe = plain(1, std::array{65535, 65536, 70001, 65537}.at(of_type));
  recipe.set(batch_forms.at(turn % batch_forms.size()));
  recipe.alpha.form = all_scalar_forms.at(turn / 2 % all_scalar_forms.size());
  ASSERT_TRUE(agrees(recipe));
}

TEST_P(Level3, TakesADimensionPast16Bits) {
  ASSERT_TRUE(agrees(is_rank_update() ? plain({0, 1, 65537}) : plain({1, 65537, 1})));
}

TEST_P(Gemm, SumsIntoTargetsPast16Bits) {
  Recipe recipe = plain(1, 70001);
  recipe.sums = 70001;
  ASSERT_TRUE(agrees(recipe));
}

struct Position {
  Index row = 0;
  Index col = 0;
};

/// Whether the result at `at` depends on the element `from` of A, or else of B.
bool depends(const Recipe& recipe, bool on_a, Position from, Position at) {
  if (!recipe.routine->uses(Dim::m)) {
    return at.row == from.row || at.col == from.row;
  }
  Uplo uplo = recipe.uplo.value;
  if (recipe.side.value == Side::right) {  // the transpose of a left-sided problem
    std::swap(from.row, from.col);
    std::swap(at.row, at.col);
    uplo = uplo == Uplo::lower ? Uplo::upper : Uplo::lower;
  }
  const bool downstream = in_triangle(uplo, at.row, from.row);
  const bool triangular = recipe.routine->takes.diag;
  if (!on_a) {
    return at.col == from.col && (downstream || !triangular);
  }
  if (recipe.routine->name == "trsm") {
    return downstream;
  }
  return at.row == from.row || (recipe.routine->takes.side && !triangular && at.row == from.col);
}

/// Makes one element of item 0 infinite, and looks where in the batch it goes.
testing::AssertionResult contains_an_infinity(Queue& queue, const Recipe& recipe, bool in_a) {
  Problem problem = generate(recipe);
  Operand& operand = problem[in_a ? "A" : "B"];
  const View& source = operand.items.front();
  Random random{recipe.seed};
  Position from{random.between(0, source.rows - 1), random.between(0, source.cols - 1)};
  while (in_a && recipe.routine->takes.side &&
         (from.row == from.col || !in_triangle(recipe.uplo.value, from.row, from.col))) {
    from = {random.between(0, source.rows - 1), random.between(0, source.cols - 1)};
  }
  operand.set(source, from.row, from.col, std::numeric_limits<double>::infinity());

  // Complex products and substitution may take one infinity from another; nothing else does.
  const bool may_cancel = is_complex(recipe.type) || recipe.routine->name == "trsm";
  const Bytes image = run(queue, problem).output(problem);
  for (Index item = 0; item < problem.count; ++item) {
    const View& view = problem.output().items[item];
    for (Index i = 0; i < view.rows * view.cols; ++i) {
      const Position at{i % view.rows, i / view.rows};
      const long double found = norm1(problem.output().get(view, at.row, at.col, image));
      const bool reached = item == 0 && depends(recipe, in_a, from, at);
      if (problem.part(problem.output(), item).contains(at.row, at.col) &&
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

TEST_P(Level3, NoPaddingZeroMeetsAnInfinity) {
  const bool has_b = routine().matrices[1].name == "B";
  for (const Index size : {2, 3, 5, 9, 17, 35, 70, 215}) {
    for (Recipe recipe : with_every_option(plain({size, size, 6}, size < 30 ? 3 : 1))) {
      if (size > 30 && routine().takes.side) {
        (recipe.side.value == Side::left ? recipe.size.n : recipe.size.m) = 10;
      }
      if (!sampled(recipe.seed)) {
        continue;
      }
      Random draws{recipe.seed};
      for (OperandRecipe& operand : recipe.operands) {
        operand.layout = draws.pick({Layout::col_major, Layout::row_major, Layout::general});
      }
      ASSERT_TRUE(contains_an_infinity(queue(), recipe, true));
      ASSERT_TRUE(!has_b ? testing::AssertionSuccess()
                         : contains_an_infinity(queue(), recipe, false));
    }
  }
}

}  // namespace
}  // namespace shoal::testkit
