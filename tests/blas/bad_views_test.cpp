// Faults in one view, for every routine, operand and form.

#include <shoal/error.hpp>

#include "blas/refusal.hpp"

#include <limits>
#include <string>
#include <utility>

namespace shoal::validation {
namespace {

using std::to_string;

/// Whether no other operand has to agree with this dimension.
bool is_free(const Recipe& recipe, const Role& role, Index Shape::* dimension) {
  if (is_triangular(recipe.routine)) {
    return role.is_output() && (dimension == &Shape::cols) == (recipe.side.value == Side::left);
  }
  return !has_input_b(recipe.routine) && !role.is_output() && dimension == &Shape::cols;
}

TEST_P(EveryRoutine, RefusesShapesThatDoNotConform) {
  for (const Form form : all_forms) {
    for (const Role& role : roles(routine())) {
      for (const auto dimension : {&Shape::rows, &Shape::cols}) {
        for (const Side side : both_sides) {
          Recipe recipe = plain(0, 0, 0);
          recipe.side = {side};
          recipe.a.flip = recipe.output.flip = Random{recipe.seed}.pick(all_flips);
          // A shape is wrong even where a zero alpha means that it would not be read.
          recipe.alpha.draw = Draw::any;
          Problem problem = valid_problem(recipe, form);
          View& view = role.view(problem);
          view.*dimension -= 1;
          if (!is_free(recipe, role, dimension)) {
            ASSERT_TRUE(refuses(queue(), problem, role.naming(problem, {shape(view)})));
          }
        }
      }
    }
  }
}

TEST_P(EveryRoutine, RefusesNegativeSizes) {
  for (const Form form : all_forms) {
    for (const Role& role : roles(routine())) {
      for (const auto dimension : {&Shape::rows, &Shape::cols}) {
        Problem problem = valid_problem(plain(0, 0, 0), form);
        role.view(problem).*dimension = -3;
        ASSERT_TRUE(refuses(queue(), problem, role.naming(problem, {"-3"})));
      }
    }
  }
}

TEST_P(EveryRoutine, RefusesNegativeSizesThatConform) {
  for (const Form form : all_forms) {
    Problem problem = valid_problem(plain(0, 0, 0), form);
    for (const Role& role : roles(routine())) {
      role.view(problem).rows = role.view(problem).cols = -3;
    }
    ASSERT_TRUE(refuses(queue(), problem, {"-3"}));
  }
}

TEST_P(EveryRoutine, RefusesALeadingDimensionThatIsTooSmall) {
  for (const Form form : all_forms) {
    for (const Role& role : roles(routine())) {
      for (const Layout layout : {Layout::col_major, Layout::row_major}) {
        for (const Index ld : {4, 0, -4}) {
          Recipe recipe = plain(0, 0, 0);
          recipe.a.layout = recipe.b.layout = recipe.output.layout = layout;
          Problem problem = valid_problem(recipe, form);
          View& view = role.view(problem);
          (layout == Layout::col_major ? view.col_stride : view.row_stride) = ld;
          ASSERT_TRUE(refuses(queue(), problem,
                              role.naming(problem, {"leading dimension", to_string(ld)})));
        }
      }
    }
  }
}

TEST_P(EveryRoutine, RefusesANullOperandThatWouldBeAccessed) {
  for (const Form form : all_forms) {
    for (const Role& role : roles(routine())) {
      for (const ScalarForm alpha : all_scalar_forms) {
        Recipe recipe = plain(0, 0, 0);
        // Zero excuses no output, and no input if the check cannot see it.
        recipe.alpha = {alpha, role.is_output() || is_indirect(alpha) ? Draw::zero : Draw::one};
        Problem problem = valid_problem(recipe, form);
        Words words = role.naming(problem, {"null"});
        if (form == Form::gathered) {
          (problem.*role.operand).items[bad_item].null = true;
          words.push_back("item " + to_string(bad_item));
        } else {
          role.view(problem).null = true;
        }
        ASSERT_TRUE(refuses(queue(), problem, words));
      }
    }
  }
}

TEST_P(EveryRoutine, RefusesANullSharedInputIfOneItemWouldReadIt) {
  Recipe recipe = plain(5, 7, 9, count);
  recipe.a.form = Form::lone;
  recipe.alpha = {ScalarForm::per_item, Draw::zero};
  Problem problem = generate(recipe);
  problem.a.first.null = true;
  problem.alpha.values[bad_item] = 1;
  ASSERT_TRUE(refuses(queue(), problem, {"A", "null"}));
}

TEST_P(EveryRoutine, RefusesAnOutputThatOverlapsItself) {
  const Role role = output_role(routine());
  for (const Form form : all_forms) {
    for (const auto& [row_stride, col_stride] :
         {std::pair{0, 11}, std::pair{11, 0}, std::pair{1, 1}, std::pair{2, 3}, std::pair{3, -2}}) {
      Problem problem = valid_problem(plain(0, 0, 0), form);
      View& view = role.view(problem);
      view.maker = Maker::strides;
      view.row_stride = row_stride;
      view.col_stride = col_stride;
      ASSERT_TRUE(refuses(queue(), problem,
                          role.naming(problem, {to_string(row_stride), to_string(col_stride)})));
    }
  }
}

TEST_P(EveryRoutine, RefusesViewsWhoseExtentOverflows) {
  // The last overflows only once it is counted in bytes.
  for (const Index stride : {huge, -huge, std::numeric_limits<Index>::min(), huge / 4}) {
    for (const Form form : all_forms) {
      for (const Role& role : roles(routine())) {
        Problem problem = valid_problem(plain(0, 0, 0), form);
        role.view(problem).col_stride = stride;
        ASSERT_TRUE(refuses(queue(), problem, role.naming(problem, {to_string(stride)})));
      }
    }
  }
}

TEST_P(EveryRoutine, RefusesBadInputWhileAPlanIsMadeAndThenWorks) {
  Problem problem = valid_problem(plain(0, 0, 0), Form::range);
  const Problem valid = problem;
  problem.a.items[bad_item].rows = -3;
  EXPECT_THROW(run(queue(), problem, {.from_plan = true}), InvalidArgument);
  EXPECT_TRUE(agrees(valid));
}

}  // namespace
}  // namespace shoal::validation
