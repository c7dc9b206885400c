#include "validation/recipe.hpp"

#include "validation/random.hpp"

namespace shoal::validation {
namespace {

template <class Enum>
OptionRecipe<Enum> draw_option(Enum first, Enum second, Random& random) {
  return {.value = random.pick({first, second}), .per_item = random.one_in(3)};
}

ScalarRecipe draw_scalar(Random& random) {
  return {.form = random.pick(all_scalar_forms), .draw = Draw::any, .real = random.one_in(5)};
}

}  // namespace

Recipe plain_recipe(Routine routine, Type type, std::uint64_t seed) {
  Recipe recipe;
  recipe.routine = routine;
  recipe.type = type;
  recipe.seed = seed;
  return recipe;
}

Recipe random_recipe(Routine routine, Type type, std::uint64_t seed, Index max_size) {
  // One seed gives each routine and type a different case, and a stream apart from generate()'s.
  const auto kind =
      static_cast<std::uint64_t>(routine) * all_types.size() + static_cast<std::uint64_t>(type);
  Random random{Random{seed}.bits() + kind};

  Recipe recipe = plain_recipe(routine, type, seed);
  for (Index* size : {&recipe.m, &recipe.n, &recipe.k}) {
    *size = random.between(0, max_size);
  }
  recipe.count = random.pick({0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 6, 6, 8, 9, 12});
  recipe.nulls = random.one_in(2);
  recipe.side = draw_option(Side::left, Side::right, random);
  recipe.uplo = draw_option(Uplo::lower, Uplo::upper, random);
  recipe.diag = draw_option(Diag::non_unit, Diag::unit, random);
  recipe.alpha = draw_scalar(random);
  recipe.beta = draw_scalar(random);

  // Left to chance, three ranges would seldom meet, and so sizes would seldom be mixed.
  const bool all_ranges = random.one_in(5);
  recipe.mixed = all_ranges || random.one_in(2);
  for (OperandRecipe* operand : recipe.operands()) {
    *operand = random_operand_recipe(type, random);
    operand->form = all_ranges ? Form::range : operand->form;
  }
  if (routine == Routine::gemm && random.one_in(3)) {
    recipe.sums = random.between(1, 6);
  }
  return recipe;
}

}  // namespace shoal::validation
