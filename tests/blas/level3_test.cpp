// Level 3 at the sizes where its kernels, tiles and cache blocks begin and end.

#include "routines/fixture.hpp"
#include "testkit/random.hpp"

#include <utility>

namespace shoal::testkit {
namespace {

constexpr Index largest_swept = 70;

TEST_P(Level3, AgreesAtEverySizeOfEachDimension) {
  Random others{seed_of(routine().name)};
  for (Index size = 0; size <= largest_swept; ++size) {
    const Index p = others.between(1, 19);
    const Index q = others.between(1, 19);
    // Either side, since that decides which of m and n is the order of A.
    for (const Side side : both_sides) {
      for (const Extent extent : {Extent{size, p, q}, {p, size, q}, {p, q, size}}) {
        Recipe recipe = random_of_size(extent, others.between(1, 2));
        recipe.side = {side};
        ASSERT_TRUE(agrees(recipe));
      }
    }
  }
}

TEST_P(Level3, AgreesOnPlainSquaresOfEverySize) {
  for (Index size = 0; size <= largest_swept; ++size) {
    const std::vector<Recipe> options = with_every_option(plain(size));
    Recipe recipe = Random{options.front().seed}.pick(options);
    recipe.count = size <= 16 ? 5 : 1;
    recipe.beta.draw = Draw::any;
    ASSERT_TRUE(agrees(recipe));
  }
}

// A GPU cuts such a triangle into blocks, and only the first to meet a row may scale it.
TEST_P(Level3, AgreesOnATriangleOfSeveralBlocksForEveryAlpha) {
  if (!is("trsm") && !is("trmm")) {
    GTEST_SKIP() << "it has no triangle";
  }
  for (const ScalarForm form : all_scalar_forms) {
    for (const Draw draw : {Draw::zero, Draw::any}) {
      Recipe recipe = random_of_size({200, 3, 0}, 3);
      recipe.side = {Side::left};
      recipe.alpha = {form, draw, recipe.alpha.real};
      ASSERT_TRUE(agrees(recipe));
    }
  }
}

TEST_P(Level3, AgreesOnLongBatchesOfTinyItems) {
  for (const Index size : {1, 2, 3, 4, 5, 8}) {
    ASSERT_TRUE(agrees(plain(size, 1 + 1200 / size)));
    ASSERT_TRUE(agrees(random_of_size({size, 3, 2}, 333)));
  }
}

// Past 16 MiB the CPU takes shorter runs and single tiles, and fetches ahead between them.
TEST_P(Level3, AgreesOnABatchTooLargeForTheCaches) {
  if (type() != Type::c64 || queue().device().id().type != DeviceType::cpu) {
    GTEST_SKIP() << "one type on the CPU is enough";
  }
  Recipe recipe = plain({5, 67, 2}, is_rank_update() ? 240 : 3000);
  if (is("gemm")) {
    ASSERT_TRUE(agrees(Recipe{recipe}.resize({5, 2, 67}, recipe.count)));
    recipe.resize({9, 2, 67}, 1500);
    recipe.sums = 70;
    Recipe few_products = plain(32, 2);  // most outputs, and the last, take none
    few_products.sums = 1100;
    ASSERT_TRUE(agrees(few_products));
  }
  ASSERT_TRUE(agrees(recipe));
}

TEST_P(Level3, AgreesWhenLargeAndTinyItemsShareABatch) {
  Recipe recipe = random_of_size({130, 110, 90}, 5);
  recipe.set(Form::range);
  recipe.mixed = true;
  ASSERT_TRUE(agrees(recipe));
}

TEST_P(Level3, AgreesAcrossCacheBlocksWithEveryOption) {
  // A is of order 270, or as deep: past one block of k, and a multiple of no tile.
  for (Recipe recipe : with_every_option(random_of_size({270, 21, 270}, 1))) {
    if (recipe.side.value == Side::right) {
      std::swap(recipe.size.m, recipe.size.n);
    }
    recipe.size.n = is_rank_update() ? 83 : recipe.size.n;
    ASSERT_TRUE(agrees(recipe));
  }
  ASSERT_TRUE(agrees(random_of_size({205, 203, 67}, 1)));
}

TEST_P(Level3, AgreesOnLongThinShapes) {
  // The order of a square operand is kept below the others, since it costs its square.
  const Index wide = 4099;
  const Index order = 531;
  for (const Index thin : {1, 7}) {
    if (routine().takes.side) {
      for (const auto& [a_order, width] : {std::pair{order, thin}, std::pair{thin, wide}}) {
        Recipe recipe = random_of_size({a_order, width, 0}, 1);
        if (recipe.side.value == Side::right) {
          std::swap(recipe.size.m, recipe.size.n);
        }
        ASSERT_TRUE(agrees(recipe));
      }
    } else {
      ASSERT_TRUE(agrees(random_of_size({thin, thin, wide}, 1)));
      ASSERT_TRUE(agrees(random_of_size({thin, is("gemm") ? wide : order, 3}, 1)));
      ASSERT_TRUE(agrees(random_of_size({wide, thin, 2}, 1)));
    }
  }
}

TEST(LargeItem, GemmAgreesWithTheOracle) {
  Queue queue;
  EXPECT_TRUE(passed(check(
      queue, generate(Recipe{routine_named("gemm"), Type::f64, 1}.resize({601, 587, 613}, 1)))));
}

TEST(LargeItem, TrsmIsBackwardStable) {
  Queue queue;
  EXPECT_TRUE(passed(check(
      queue, generate(Recipe{routine_named("trsm"), Type::f32, 2}.resize({607, 290, 0}, 1)))));
}

TEST_P(Gemm, SumsIntoOutputsOfEveryForm) {
  for (const Form form : all_forms) {
    for (const Index outputs : {1, 3, 40}) {
      for (const Index products : {0, 1, 30}) {
        Recipe recipe = random_of_size({7, 9, 5}, products);
        recipe.output().form = form;
        recipe.sums = outputs;
        ASSERT_TRUE(agrees(recipe));
      }
    }
  }
}

TEST_P(Gemm, SumsLongListsOfProductsOfMixedSizes) {
  for (const auto& [size, products] : {std::pair{6, 2000}, std::pair{23, 200}, std::pair{140, 5}}) {
    Recipe recipe = random_of_size(size, products);
    recipe.set(Form::range);
    recipe.mixed = true;
    recipe.alpha = {ScalarForm::indirect_span, Draw::any};
    recipe.sums = 2 + products / 20;
    ASSERT_TRUE(agrees(recipe));
  }
}

}  // namespace
}  // namespace shoal::testkit
