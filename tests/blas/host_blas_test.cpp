// A library built with SHOAL_HOST_BLAS hands large items over, and their results are right.

#include <shoal/shoal.hpp>

#include "routines/fixture.hpp"

#include <atomic>
#include <memory>
#include <vector>

namespace shoal::testkit {
namespace {

SHOAL_RUN_FOR_ROUTINES(Level3, routine.family == Family::level3);

struct HandOvers final : Observer {
  void submitted(const OperationRecord& record) override {
    count += record.kernel == "host BLAS" ? 1 : 0;
  }
  std::atomic<int> count{0};
};

TEST_P(Level3, GoesToTheHostBlasIfLargeInRowsOrColumns) {
  const auto seen = std::make_shared<HandOvers>();
  const Observation observation{seen};
  int calls = 0;
  for (const Layout layout : {Layout::col_major, Layout::row_major}) {
    for (Recipe recipe : with_every_option(plain({101, 98, 17}, 2))) {
      recipe.set(layout);
      ASSERT_TRUE(agrees(recipe));
      ++calls;
    }
  }
  EXPECT_GE(seen->count, calls / 2);
  const int large = seen->count;
  ASSERT_TRUE(agrees(plain(20, 2)));
  EXPECT_EQ(seen->count, large);
}

TEST_P(Level3, IsRightWithAHostBlasWhateverItsOperands) {
  for (int round = 0; round < 24; ++round) {
    Recipe recipe = random_of_size({97, round % 2 == 0 ? 18 : 97, 16}, 1);
    for (int bit = 1; OperandRecipe & operand : recipe.operands) {
      operand.layout = (round & (bit *= 2)) == 0 ? Layout::col_major : Layout::row_major;
    }
    recipe.alpha.draw = Draw::any;
    ASSERT_TRUE(agrees(recipe));
  }
}

TEST(HostBlas, IsNotGivenASolveWhoseReciprocalsOverflow) {
  constexpr Index n = 100;
  constexpr double tiny = 1e-310;
  std::vector<double> a(n * n);
  std::vector<double> b(n * n, tiny);
  for (Index i = 0; i < n; ++i) {
    a[i * (n + 1)] = tiny;
  }
  Queue queue{Device::host(), Mode::immediate};
  trsm(queue, Side::left, Uplo::lower, Diag::non_unit, 1, col_major(a.data(), n, n),
       col_major(b.data(), n, n));
  EXPECT_EQ(b, std::vector<double>(n * n, 1));
}

}  // namespace
}  // namespace shoal::testkit
