// Every routine, type, option, operand form and size against the oracle. In each problem all that
// must not be read is NaN, and every byte outside the result must keep its value.

#include "blas/fixture.hpp"
#include "validation/random.hpp"

#include <array>
#include <utility>

namespace shoal::validation {
namespace {

constexpr Index largest_swept = 70;

TEST_P(EveryRoutine, AgreesWithTheOracleOnRandomCalls) {
  for (int round = 0; round < 300; ++round) {
    ASSERT_TRUE(agrees(random(round % 3 == 0 ? 4 : 18), {.from_plan = round % 4 == 0}));
  }
  for (int round = 0; round < 6; ++round) {
    ASSERT_TRUE(agrees(random(largest_swept)));
  }
}

TEST_P(EveryRoutine, AgreesAtEverySizeOfEachDimension) {
  Random others{static_cast<std::uint64_t>(routine())};
  for (Index size = 0; size <= largest_swept; ++size) {
    const Index p = others.between(1, 19);
    const Index q = others.between(1, 19);
    // Either side, since that decides which of m and n is the order of A.
    for (const Side side : both_sides) {
      for (const auto& [m, n, k] :
           {std::array{size, p, q}, std::array{p, size, q}, std::array{p, q, size}}) {
        Recipe recipe = random_of_size(m, n, k, others.between(1, 2));
        recipe.side = {side};
        ASSERT_TRUE(agrees(recipe));
      }
    }
  }
}

TEST_P(EveryRoutine, AgreesOnPlainSquaresOfEverySize) {
  for (Index size = 0; size <= largest_swept; ++size) {
    const std::vector<Recipe> options = with_every_option(plain(size, size, size));
    Recipe recipe = Random{options.front().seed}.pick(options);
    recipe.count = size <= 16 ? 5 : 1;
    recipe.beta.draw = Draw::any;
    ASSERT_TRUE(agrees(recipe));
  }
}

TEST_P(EveryRoutine, AgreesForEveryCombinationOfForms) {
  for (const Form a : all_forms) {
    for (const Form b : all_forms) {
      for (const Form output : all_forms) {
        Recipe recipe = random_of_size(5, 3, 4, 6);
        recipe.a.form = a;
        recipe.b.form = b;
        recipe.output.form = output;
        ASSERT_TRUE(agrees(recipe));
      }
    }
  }
}

TEST_P(EveryRoutine, AgreesForEveryLayoutOfEachOperandWithEveryOption) {
  for (const Layout layout : all_layouts) {
    for (const auto operand : {&Recipe::a, &Recipe::b, &Recipe::output}) {
      for (Recipe recipe : with_every_option(plain(11, 9, 6, 2))) {
        (recipe.*operand).layout = layout;
        ASSERT_TRUE(agrees(recipe));
      }
    }
  }
}

TEST_P(EveryRoutine, AgreesForEveryCombinationOfScalarFormsAndValues) {
  for (const ScalarForm alpha_form : all_scalar_forms) {
    for (const ScalarForm beta_form : all_scalar_forms) {
      for (const Draw alpha : {Draw::zero, Draw::one, Draw::any}) {
        for (const Draw beta : {Draw::zero, Draw::one, Draw::any}) {
          Recipe recipe = random_of_size(6, 5, 3, 4);
          recipe.alpha.form = alpha_form;
          recipe.alpha.draw = alpha;
          recipe.beta.form = beta_form;
          recipe.beta.draw = beta;
          ASSERT_TRUE(agrees(recipe));
        }
      }
    }
  }
}

TEST_P(EveryRoutine, AcceptsOutputsThatInterleaveWithoutTouching) {
  for (const Spacing spacing : {Spacing::interleaved, Spacing::tiled}) {
    for (const Form form : batch_forms) {
      for (const Layout layout : {Layout::col_major, Layout::row_major, Layout::negative}) {
        Recipe recipe = plain(5, 7, 3, 60);
        recipe.output = {.form = form, .layout = layout, .spacing = spacing};
        ASSERT_TRUE(agrees(recipe));
      }
    }
  }
}

TEST_P(EveryRoutine, AgreesOnLongBatchesOfTinyItems) {
  for (const Index size : {1, 2, 3, 4, 5, 8}) {
    ASSERT_TRUE(agrees(plain(size, size, size, 1 + 1200 / size)));
    ASSERT_TRUE(agrees(random_of_size(size, 3, 2, 333)));
  }
}

// Past 16 MiB the CPU takes shorter runs and single tiles, and fetches ahead between them.
TEST_P(EveryRoutine, AgreesOnABatchTooLargeForTheCaches) {
  if (type() != Type::c64 || queue().device().id().type != DeviceType::cpu) {
    GTEST_SKIP() << "one type on the CPU is enough";
  }
  Recipe recipe = plain(5, 67, 2, is_rank_update(routine()) ? 240 : 3000);
  if (routine() == Routine::gemm) {
    ASSERT_TRUE(agrees(Recipe{recipe}.resize(5, 2, 67)));
    recipe.resize(9, 2, 67).count = 1500;
    recipe.sums = 70;
    Recipe few_products = plain(32, 32, 32, 2);  // most outputs, and the last, take none
    few_products.sums = 1100;
    ASSERT_TRUE(agrees(few_products));
  }
  ASSERT_TRUE(agrees(recipe));
}

TEST_P(EveryRoutine, AgreesOnLongBatchesOfMixedSizes) {
  for (const bool from_plan : {false, true}) {
    Recipe recipe = random_of_size(12, 12, 12, 300);
    set_forms(recipe, Form::range);
    recipe.mixed = true;
    ASSERT_TRUE(agrees(recipe, {.from_plan = from_plan}));
  }
}

TEST_P(EveryRoutine, AgreesWhenLargeAndTinyItemsShareABatch) {
  Recipe recipe = random_of_size(130, 110, 90, 5);
  set_forms(recipe, Form::range);
  recipe.mixed = true;
  ASSERT_TRUE(agrees(recipe));
}

TEST_P(EveryRoutine, AgreesAcrossCacheBlocksWithEveryOption) {
  // A is of order 270, or as deep: past one block of k, and a multiple of no tile.
  for (Recipe recipe : with_every_option(random_of_size(270, 21, 270, 1))) {
    if (recipe.side.value == Side::right) {
      std::swap(recipe.m, recipe.n);
    }
    recipe.n = is_rank_update(routine()) ? 83 : recipe.n;
    ASSERT_TRUE(agrees(recipe));
  }
  ASSERT_TRUE(agrees(random_of_size(205, 203, 67, 1)));
}

TEST_P(EveryRoutine, AgreesOnLongThinShapes) {
  // The order of a square operand is kept below the others, since it costs its square.
  const Index wide = 4099;
  const Index order = 531;
  for (const Index thin : {1, 7}) {
    if (has_side(routine())) {
      for (const auto& [a_order, width] : {std::pair{order, thin}, std::pair{thin, wide}}) {
        Recipe recipe = random_of_size(a_order, width, 0, 1);
        if (recipe.side.value == Side::right) {
          std::swap(recipe.m, recipe.n);
        }
        ASSERT_TRUE(agrees(recipe));
      }
    } else {
      ASSERT_TRUE(agrees(random_of_size(thin, thin, wide, 1)));
      ASSERT_TRUE(agrees(random_of_size(thin, routine() == Routine::gemm ? wide : order, 3, 1)));
      ASSERT_TRUE(agrees(random_of_size(wide, thin, 2, 1)));
    }
  }
}

TEST(LargeItem, GemmAgreesWithTheOracle) {
  Queue queue;
  EXPECT_TRUE(passed(
      check(queue, generate(plain_recipe(Routine::gemm, Type::f64, 1).resize(601, 587, 613)))));
}

TEST(LargeItem, TrsmIsBackwardStable) {
  Queue queue;
  EXPECT_TRUE(passed(
      check(queue, generate(plain_recipe(Routine::trsm, Type::f32, 2).resize(607, 290, 0)))));
}

TEST_P(Gemm, SumsIntoOutputsOfEveryForm) {
  for (const Form form : all_forms) {
    for (const Index outputs : {1, 3, 40}) {
      for (const Index products : {0, 1, 30}) {
        Recipe recipe = random_of_size(7, 9, 5, products);
        recipe.output.form = form;
        recipe.sums = outputs;
        ASSERT_TRUE(agrees(recipe));
      }
    }
  }
}

TEST_P(Gemm, SumsLongListsOfProductsOfMixedSizes) {
  for (const auto& [size, products] : {std::pair{6, 2000}, std::pair{23, 200}, std::pair{140, 5}}) {
    Recipe recipe = random_of_size(size, size, size, products);
    set_forms(recipe, Form::range);
    recipe.mixed = true;
    recipe.alpha = {ScalarForm::indirect_span, Draw::any};
    recipe.sums = 2 + products / 20;
    ASSERT_TRUE(agrees(recipe));
  }
}

}  // namespace
}  // namespace shoal::validation
