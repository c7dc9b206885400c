// Random programs against the oracle, in all that is asked of every routine.

#include "fused/programs.hpp"
#include "routines/fixture.hpp"

namespace shoal::testkit {
namespace {

class Programs : public EveryRoutine {};

std::vector<Case> program_cases() {
  std::vector<Case> all;
  for (const Routine& routine : random_programs()) {
    for (const Type type : routine.types) {
      all.push_back({&routine, type});
    }
  }
  return all;
}

INSTANTIATE_TEST_SUITE_P(, EveryRoutine, testing::ValuesIn(program_cases()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, Programs, testing::ValuesIn(program_cases()),
                         testing::PrintToStringParamName());

TEST_P(Programs, AgreeOnBatchesOfSeveralBundles) {
  for (int round = 0; round < 60; ++round) {
    Random sizes(round);
    ASSERT_TRUE(agrees(random_of_size(
        {sizes.between(1, 9), sizes.between(1, 9), sizes.between(1, 9)}, sizes.between(15, 40))));
  }
}

TEST_P(Programs, AgreeOnBatchesOfSeveralSlicesAndRounds) {
  ASSERT_TRUE(agrees(random_of_size({2, 3, 2}, 4500)));
  Recipe recipe = random_of_size({24, 25, 2}, 60);
  recipe.sums = routine().takes.summed ? std::optional<Index>(3) : std::nullopt;
  ASSERT_TRUE(agrees(recipe));
}

}  // namespace
}  // namespace shoal::testkit
