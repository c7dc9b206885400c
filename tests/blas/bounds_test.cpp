// Guard pages, for what only level 3 does. routines/bounds_test.cpp has the rest.

#include "routines/fences.hpp"

namespace shoal::testkit {
namespace {

TEST_P(Level3, StaysBetweenGuardPagesWhenCacheBlocked) {
  REQUIRE_HOST_POINTERS();
  for (const Edge edge : both_edges) {
    Recipe recipe = random_of_size({259, 37, 261}, 1);
    recipe.side = {Side::left};
    ASSERT_TRUE(agrees_between_fences(*this, recipe, {edge}));
  }
}

TEST_P(Level3, NeverTouchesItsInputsWhenAlphaIsZero) {
  REQUIRE_HOST_POINTERS();
  for (const ScalarForm form : all_scalar_forms) {
    for (const Index size : {3, 17, 210}) {
      Recipe recipe = random_of_size({size, 19, size}, size < 100 ? 3 : 1);
      recipe.alpha = {form, Draw::zero};
      recipe.nulls = false;
      ASSERT_TRUE(agrees_between_fences(*this, recipe, {.input_protection = PROT_NONE}));
    }
  }
}

TEST(FencedMemoryDeathTest, FaultsOneBytePastEitherEdge) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const Bytes image(20);
  const FencedMemory before{image, 10, Edge::first_byte};
  const FencedMemory behind{image, 10, Edge::last_byte};
  const auto touch = [](volatile std::byte* address) { *address = std::byte{1}; };
  touch(before.data());
  touch(behind.data() + 9);
  EXPECT_DEATH(touch(before.data() - 1), "");
  EXPECT_DEATH(touch(behind.data() + 10), "");
}

}  // namespace
}  // namespace shoal::testkit
