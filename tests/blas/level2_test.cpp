// Level 3 on a column, where large items take paths of their own.

#include "routines/fixture.hpp"
#include "runtime/harness.hpp"

namespace shoal::testkit {
namespace {

TEST_P(Level3, AgreesOnLongThinColumnsInEveryLayout) {
  for (const Layout layout :
       {Layout::col_major, Layout::padded_rows, Layout::negative, Layout::general}) {
    for (const bool as_row : {false, true}) {
      Recipe recipe = random_of_size({as_row ? 1 : 301, as_row ? 301 : 1, 270}, 1);
      recipe.side = {as_row ? Side::right : Side::left};
      if (is_rank_update()) {
        recipe.size = {301, 301, 1};
      }
      const Layout of_output = recipe.output().layout;
      recipe.set(layout).output().layout = of_output;
      ASSERT_TRUE(agrees(recipe));
    }
  }
}

TEST_P(Gemm, AgreesOnLongThinProductsThatAreTallOrWide) {
  for (const Layout layout : {Layout::col_major, Layout::row_major}) {
    for (const auto& [m, k] : {std::pair{16503, 9}, {6, 33'001}, {1, 33'001}}) {
      Recipe recipe = random_of_size({m, 1, k}, 1);
      recipe["A"].layout = layout;
      ASSERT_TRUE(agrees(recipe));
    }
  }
}

TEST_P(Gemm, AgreesOnBatchesOfSmallColumnsAndRowsOfEverySize) {
  for (Index m = 1; m <= 35; ++m) {
    for (const Index k : {Index{1}, Index{2}, Index{3}, Index{7}, m, 40 - m}) {
      for (const Layout layout : {Layout::padded_cols, Layout::padded_rows}) {
        const bool as_row = (m + k) % 3 == 0;
        Recipe recipe = plain({as_row ? 1 : m, as_row ? m : 1, k}, 3);
        OperandRecipe& matrix = as_row ? recipe["B"] : recipe["A"];
        matrix.layout = layout;
        matrix.conjugate = m % 2 == 0;
        recipe.output().form = k % 2 == 0 ? Form::gathered : Form::strided;
        recipe.beta.draw = Draw::any;
        ASSERT_TRUE(agrees(recipe));
      }
    }
  }
}

TEST(Level2, TheShortNamesMultiplyAndSolve) {
  using test::Doubles;
  Queue queue;
  const auto a = test::uploaded(queue, Doubles{2, 1, 0, 1});
  const auto x = test::uploaded(queue, Doubles{1, 2, 3, 4});
  auto y = test::filled(queue, 4, 1);
  const auto lower = col_major(a.data(), 2, 2);
  const auto xs = strided(column(x.data(), 2), 2, 2);
  const auto ys = strided(column(y.data(), 2), 2, 2);

  gemv(queue, 1, lower, xs, 0, ys);
  EXPECT_EQ(test::download(queue, y), (Doubles{2, 3, 6, 7}));
  trsv(queue, Uplo::lower, Diag::non_unit, lower, ys);
  EXPECT_EQ(test::download(queue, y), (Doubles{1, 2, 3, 4}));
  trsv(queue, Uplo::upper, Diag::unit, 2, transposed(lower), ys);
  EXPECT_EQ(test::download(queue, y), (Doubles{-2, 4, -2, 8}));
  gemv(queue, 1, lower, xs, 1, summed(ys, {1, 1}));
  EXPECT_EQ(test::download(queue, y), (Doubles{-2, 4, 6, 18}));
}

}  // namespace
}  // namespace shoal::testkit
