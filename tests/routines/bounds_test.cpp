// No byte outside a view is touched. A NaN shows a stray read only if the value is used, and a
// sentinel shows a stray write only if it changes something; a guard page shows them all.

#include "routines/fences.hpp"

#include <system_error>

namespace shoal::testkit {
namespace {

TEST_P(EveryRoutine, StaysBetweenGuardPagesOnRandomCalls) {
  REQUIRE_HOST_POINTERS();
  for (int round = 0; round < (routine().family == Family::level3 ? 40 : 10); ++round) {
    for (const Edge edge : both_edges) {
      ASSERT_TRUE(agrees_between_fences(*this, random(20), {edge}));
    }
  }
}

TEST_P(EveryRoutine, StaysBetweenGuardPagesAtEverySize) {
  REQUIRE_HOST_POINTERS();
  for (Index size = 1; size <= (routine().family == Family::level3 ? 70 : 17); ++size) {
    for (const Edge edge : both_edges) {
      const Index other = 1 + size % 6;
      Recipe recipe = edge == Edge::last_byte ? random_of_size({size, size, other}, 1)
                                              : random_of_size({size, other, size}, 1);
      for (OperandRecipe& operand : recipe.operands) {
        operand.layout = operand.layout == Layout::row_major ? operand.layout : Layout::col_major;
      }
      ASSERT_TRUE(agrees_between_fences(*this, recipe, {edge}));
    }
  }
}

TEST_P(EveryRoutine, TouchesNothingBetweenColumnsOrRows) {
  REQUIRE_HOST_POINTERS();
  for (const Index size : {1, 3, 7, 13}) {
    for (Recipe recipe : with_every_option(plain({size, size + 2, 5}, 2))) {
      Random draws{recipe.seed};
      for (OperandRecipe& operand : recipe.operands) {
        operand.layout = draws.pick({Layout::col_major, Layout::row_major});
      }
      ASSERT_TRUE(agrees_between_fences(*this, recipe,
                                        {.edge = draws.pick(both_edges), .around_lines = true}));
    }
  }
}

TEST_P(EveryRoutine, FollowsStridesPast32Bits) {
  REQUIRE_HOST_POINTERS();
  for (const Layout layout : {Layout::col_major, Layout::row_major}) {
    const Recipe recipe = plain({3, 4, 2}, 2).set(layout);
    try {
      ASSERT_TRUE(agrees_between_fences(
          *this, recipe, {.around_lines = true, .min_pitch = size_of(type()) << 32}));
    } catch (const std::system_error& error) {
      GTEST_SKIP() << "this process cannot reserve terabytes of addresses: " << error.what();
    }
  }
}

}  // namespace
}  // namespace shoal::testkit
