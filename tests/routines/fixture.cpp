#include "routines/fixture.hpp"

#include <span>
#include <utility>

namespace shoal::testkit {

testing::AssertionResult passed(const Failure& failure) {
  return failure ? testing::AssertionFailure() << *failure : testing::AssertionSuccess();
}

std::vector<Recipe> with_every_option(const Recipe& recipe) {
  std::vector<Recipe> recipes{recipe};
  const auto vary = [&](bool taken, auto option, const auto& choices) {
    for (const Recipe& before : std::exchange(recipes, {})) {
      for (const auto choice : std::span{choices}.first(taken ? choices.size() : 1)) {
        Recipe& added = recipes.emplace_back(before);
        added.*option = {choice};
        added.seed = recipe.seed * 32 + recipes.size();
      }
    }
  };
  vary(recipe.routine->takes.side, &Recipe::side, both_sides);
  vary(recipe.routine->takes.uplo, &Recipe::uplo, both_uplos);
  vary(recipe.routine->takes.diag, &Recipe::diag, both_diags);
  vary(recipe.routine->takes.op, &Recipe::op, all_ops);
  return recipes;
}

void PrintTo(const Case& tested, std::ostream* out) {
  *out << tested.routine->name << '_' << name(tested.type);
}

std::vector<Case> cases(const std::function<bool(const Routine&)>& wanted) {
  std::vector<Case> found;
  for (const Routine& routine : all_routines()) {
    for (const Type type : routine.types) {
      if (wanted(routine)) {
        found.push_back({&routine, type});
      }
    }
  }
  return found;
}

// Seeds start from a hash of the test's name, so that no two tests draw the same cases, and a test
// draws the same ones when it runs alone. --gtest_random_seed=N moves them all.
std::uint64_t EveryRoutine::next_seed() {
  const std::uint64_t start =
      seed_of(testing::UnitTest::GetInstance()->current_test_info()->name()) +
      static_cast<std::uint64_t>(GTEST_FLAG_GET(random_seed));
  return Random{start}.bits() % 1'000'003 * 100'000 + drawn_++;
}

}  // namespace shoal::testkit
