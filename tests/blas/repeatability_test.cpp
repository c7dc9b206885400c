// Bits repeat, however a call reaches the device. thread_counts.cmake compares thread counts.

#include "blas/fixture.hpp"

#include <vector>

namespace shoal::validation {
namespace {

TEST_P(EveryRoutine, GivesTheSameBitsAgainFromAPlanAndInImmediateMode) {
  std::vector<Recipe> recipes{plain(8, 8, 8, 300), random_of_size(215, 40, 270, 1)};
  for (int round = 0; round < 12; ++round) {
    recipes.push_back(random(30));
  }
  Queue immediate{queue().device(), Mode::immediate};
  for (const Recipe& recipe : recipes) {
    if (!sampled()) {
      continue;
    }
    const Problem problem = generate(recipe);
    const Outcome first = run(queue(), problem);
    ASSERT_TRUE(run(queue(), problem) == first) << "again: " << describe(problem);
    ASSERT_TRUE(run(queue(), problem, {.from_plan = true}) == first)
        << "from a plan: " << describe(problem);
    ASSERT_TRUE(run(immediate, problem) == first) << "in immediate mode: " << describe(problem);
  }
}

}  // namespace
}  // namespace shoal::validation
