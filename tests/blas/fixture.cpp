#include "blas/fixture.hpp"

#include <string>
#include <string_view>

namespace shoal::validation {

testing::AssertionResult passed(const Failure& failure) {
  return failure ? testing::AssertionFailure() << *failure : testing::AssertionSuccess();
}

void set_forms(Recipe& recipe, Form form) {
  for (OperandRecipe* operand : recipe.operands()) {
    operand->form = form;
  }
}

std::vector<Recipe> with_every_option(const Recipe& recipe) {
  std::vector<Recipe> recipes;
  for (const Side side : both_sides) {
    for (const Uplo uplo : both_uplos) {
      for (const Diag diag : both_diags) {
        if ((side == Side::left || has_side(recipe.routine)) &&
            (uplo == Uplo::lower || recipe.routine != Routine::gemm) &&
            (diag == Diag::non_unit || is_triangular(recipe.routine))) {
          Recipe& added = recipes.emplace_back(recipe);
          added.side = {side};
          added.uplo = {uplo};
          added.diag = {diag};
        }
      }
    }
  }
  return recipes;
}

// Seeds start from a hash of the test's name, so that no two tests draw the same cases, and a test
// draws the same ones when it runs alone. --gtest_random_seed=N moves them all.
std::uint64_t EveryRoutine::next_seed() {
  auto seed = static_cast<std::uint64_t>(GTEST_FLAG_GET(random_seed));
  for (const char letter :
       std::string_view{testing::UnitTest::GetInstance()->current_test_info()->name()}) {
    seed = seed * 131 + static_cast<unsigned char>(letter);
  }
  return seed % 1'000'003 * 100'000 + drawn_++;
}

Recipe EveryRoutine::plain(Index m, Index n, Index k, Index count) {
  Recipe recipe = plain_recipe(routine(), type(), next_seed()).resize(m, n, k);
  recipe.count = count;
  return recipe;
}

Recipe EveryRoutine::random(Index max_size) {
  return random_recipe(routine(), type(), next_seed(), max_size);
}

Recipe EveryRoutine::random_of_size(Index m, Index n, Index k, Index count) {
  Recipe recipe = random(0).resize(m, n, k);
  recipe.count = count;
  recipe.mixed = false;
  recipe.alpha.draw = Draw::nonzero;
  recipe.side.per_item = recipe.side.per_item && m == n;
  if (recipe.output.form == Form::lone && count != 1) {
    recipe.output.form = Form::strided;
  }
  return recipe;
}

namespace {

std::string case_name(const testing::TestParamInfo<EveryRoutine::ParamType>& info) {
  return std::string{name(std::get<Routine>(info.param))}.append("_").append(
      name(std::get<Type>(info.param)));
}

INSTANTIATE_TEST_SUITE_P(, EveryRoutine,
                         testing::Combine(testing::ValuesIn(all_routines),
                                          testing::ValuesIn(all_types)),
                         case_name);
INSTANTIATE_TEST_SUITE_P(, Trsm,
                         testing::Combine(testing::Values(Routine::trsm),
                                          testing::ValuesIn(all_types)),
                         case_name);
INSTANTIATE_TEST_SUITE_P(, Gemm,
                         testing::Combine(testing::Values(Routine::gemm),
                                          testing::ValuesIn(all_types)),
                         case_name);

}  // namespace
}  // namespace shoal::validation
