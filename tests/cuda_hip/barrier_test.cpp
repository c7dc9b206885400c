// The double finds a missing barrier, and the dialect's own barriers are whole.

#include "double/machine.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <set>
#include <vector>

// HIP's built-in functions, in a block of one wave: the vote orders no memory.
// NOLINTBEGIN(*-reserved-identifier, readability-identifier-naming)
namespace shoal::cuda_hip {
namespace {

constexpr struct {
  unsigned x = 0;
} threadIdx;
int written = 0;
int visible = 0;
void __syncthreads() { visible = written; }
int __syncthreads_or(int mine) { return mine; }

}  // namespace
}  // namespace shoal::cuda_hip
// NOLINTEND(*-reserved-identifier, readability-identifier-naming)

#include "gpu/cuda_hip/thread_block.hpp"

namespace shoal::test {
namespace {

TEST(BarrierDouble, AVoteOrdersMemoryEvenWhereTheVendorsDoesNot) {
  cuda_hip::written = 7;
  EXPECT_TRUE(cuda_hip::ThreadBlock{}.any(true));
  EXPECT_EQ(cuda_hip::visible, 7);
}

/// Cholesky's method with a thread for each row and three barriers for each column, of which one
/// may be missing. It returns whether the factor is right in three blocks in a row.
bool factors_without(int missing, unsigned first_turn) {
  constexpr int n = 6;
  bool right = true;
  for (unsigned turn = first_turn; turn < first_turn + 3; ++turn) {
    // The factor is a lower triangle of twos.
    std::array<std::array<double, n>, n> a{};
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j <= i; ++j) {
        a[i][j] = 4 * (j + 1);
      }
    }
    gpu_double::run_block(n, turn, [&](int i) {
      const auto barrier = [&](int which) { return which != missing && gpu_double::vote(false); };
      gpu_double::vote(false);
      for (int k = 0; k < n; ++k) {
        a[i][k] = i == k ? std::sqrt(a[k][k]) : a[i][k];
        barrier(0);
        a[i][k] = i > k ? a[i][k] / a[k][k] : a[i][k];
        barrier(1);
        for (int j = k + 1; j <= i; ++j) {
          a[i][j] -= a[i][k] * a[j][k];
        }
        barrier(2);
      }
    });
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j <= i; ++j) {
        right &= a[i][j] == 2;
      }
    }
  }
  return right;
}

// Without the first barrier the factor is right whenever the threads run forwards, and the two
// barriers that remain would keep step with an order that merely turned round at each.
TEST(BarrierDouble, ARacePlantedInCholeskyIsCaught) {
  for (unsigned turn = 0; turn < 9; ++turn) {
    EXPECT_TRUE(factors_without(-1, turn));
    EXPECT_FALSE(factors_without(0, turn));
    EXPECT_FALSE(factors_without(1, turn));
  }
}

TEST(BarrierDouble, EachPhaseRunsInBothDirectionsAndInAShuffle) {
  constexpr int phases = 12;
  std::array<std::set<std::vector<int>>, phases> seen;
  for (unsigned turn = 5; turn < 8; ++turn) {
    std::array<std::vector<int>, phases> orders;
    gpu_double::run_block(8, turn, [&](int thread) {
      for (std::vector<int>& order : orders) {
        order.push_back(thread);
        gpu_double::vote(false);
      }
    });
    for (int phase = 0; phase < phases; ++phase) {
      seen[phase].insert(orders[phase]);
    }
  }
  for (const auto& orders : seen) {
    EXPECT_EQ(orders.size(), 3);
    EXPECT_TRUE(orders.contains({0, 1, 2, 3, 4, 5, 6, 7}));
    EXPECT_TRUE(orders.contains({7, 6, 5, 4, 3, 2, 1, 0}));
  }
}

}  // namespace
}  // namespace shoal::test
