#pragma once

#include "testkit/random.hpp"
#include "testkit/recipe.hpp"

namespace shoal::testkit {

/// A random call of the kind that the CPU has its short ways for: one alpha, one beta and one set
/// of options, and operands that lie as a BLAS wants them. A list has mixed sizes up to `size`.
inline Recipe compact_recipe(const Routine& routine, Type type, std::uint64_t seed, Extent size,
                             Index count, bool as_list) {
  Recipe recipe = random_recipe_of(routine, type, seed, size, count);
  Random random{seed};
  recipe.alpha.form = recipe.beta.form = ScalarForm::single;
  recipe.side.per_item = recipe.uplo.per_item = recipe.diag.per_item = false;
  const Layout common = random.pick(blas_layouts);
  const bool alike = random.one_in(2);
  for (OperandRecipe& operand : recipe.operands) {
    operand.layout = alike ? common : random.pick(blas_layouts);
    operand.flip = alike ? Flip::none : operand.flip;
    operand.conjugate = operand.conjugate && !alike;
    operand.spacing = operand.spacing == Spacing::interleaved ? Spacing::packed : operand.spacing;
    operand.form = as_list ? Form::range : operand.form;
  }
  recipe.mixed = as_list;
  if (as_list) {
    recipe.sums.reset();
  }
  return recipe;
}

}  // namespace shoal::testkit
