#include "docs/fixture.hpp"

#include <cmath>
#include <numbers>

namespace shoal::test {
namespace {

// Each number of a filter of order 1.
TEST_F(Docs, ABankOfKalmanFilters) {
  const auto batch = [&](double value) {
    return strided(col_major(filled(20, value), 1, 1), 1, 20);
  };
  double* const states = filled(20, 1);
  const auto X = strided(column(states, 1), 1, 20), P = batch(0.5), Z = batch(6);
  const auto F = square(1, 2), Q = square(1, 1), H = square(1, 1), R = square(1, 1);
#include "README/shoal.cpp"
  EXPECT_THAT(fetch(states, 20), Each(testing::DoubleEq(5)));
}

TEST_F(Docs, ALogLikelihood) {
  double* const results = filled(20, 0);
  const auto densities = strided(column(results, 1), 1, 20);
  const auto covariances = strided(square(1, 4), 0, 20), points = strided(square(1, 2), 0, 20);
#include "fused/fused-functions.cpp"
  EXPECT_THAT(fetch(results, 20),
              Each(testing::DoubleEq(-0.5 - std::log(8 * std::numbers::pi) / 2)));
}

TEST_F(Docs, Condensation) {
  const std::vector K{square(2, 2), square(3, 0)};
  shoal::fill(queue, 1, col_major(K[0].data + 1, 1, 1));
  const std::vector S{square(1, 0), square(1, 0)};
#include "fused/items-that-fail.cpp"
  EXPECT_THAT(std::vector(info.data(), info.data() + 2), ElementsAre(0, 1));
  EXPECT_THAT(fetch(S[0].data, 1), ElementsAre(testing::DoubleEq(1.5)));
}

TEST_F(Docs, ASummedOperand) {
  const auto total = square(2, 1);
  const auto points = strided(column(filled(6, 2), 2), 2, 3);
  const std::vector<int> cluster{0, 0, 0};
  const std::vector scatters{total};
#include "fused/sums-over-items.cpp"
  EXPECT_THAT(fetch(total.data, 4), Each(13));
}

}  // namespace
}  // namespace shoal::test
