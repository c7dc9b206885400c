// Every factorisation and solve against the ratios of LAPACK's own tests.

#include "routines/fixture.hpp"

namespace shoal::testkit {
namespace {

class Factorisations : public EveryRoutine {
 protected:
  /// A is of that order, and B has that many columns.
  static Extent system(Index order, Index right_hand_sides) {
    const bool n_is_of_b = routine().matrices.front().cols != Dim::n;
    return {order, n_is_of_b ? right_hand_sides : order, right_hand_sides};
  }

  testing::AssertionResult is_sound(const Recipe& recipe) {
    return agrees(recipe, {.from_plan = recipe.seed % 5 == 4});
  }
};

SHOAL_RUN_FOR_ROUTINES(EveryRoutine, routine.family == Family::lapack);
SHOAL_RUN_FOR_ROUTINES(Factorisations, routine.family == Family::lapack);

TEST_P(Factorisations, AreSoundOnRandomLongerBatchesWithOneRightHandSide) {
  for (int round = 0; round < 40; ++round) {
    Recipe recipe = random(round % 12 == 0 ? 40 : 13);
    recipe.resize(system(recipe.size.m, 1), round);
    ASSERT_TRUE(is_sound(recipe));
  }
}

TEST_P(Factorisations, AreSoundAtEverySize) {
  for (Index n = 1; n <= 35; ++n) {
    Recipe recipe = plain(system(n, 1 + n % 5), n <= 18 ? 19 : 3);
    Random draws{recipe.seed};
    recipe.uplo.value = draws.pick(both_uplos);
    recipe.op.value = draws.pick(all_ops);
    for (OperandRecipe& operand : recipe.operands) {
      operand.layout = draws.pick(blas_layouts);
    }
    ASSERT_TRUE(is_sound(recipe));
  }
}

TEST_P(Factorisations, AreSoundInBlocks) {
  for (const Index n : {64, 96, 97}) {
    ASSERT_TRUE(is_sound(random_of_size(system(n, n == 97 ? 17 : 1), 3)));
  }
  ASSERT_TRUE(is_sound(random_of_size(system(161, 100), 1)));
  Recipe mixed = random_of_size(system(120, 4), 7).set(Form::range);
  mixed.mixed = true;
  ASSERT_TRUE(is_sound(mixed));
  if (is("getrf")) {
    for (const Shape shape : {Shape{130, 37}, {37, 130}, {5, 300}, {300, 5}, {2100, 19}, {33, 1}}) {
      ASSERT_TRUE(is_sound(random_of_size({shape.rows, shape.cols, 0}, 3)));
    }
  }
}

}  // namespace
}  // namespace shoal::testkit
