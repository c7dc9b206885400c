// The barriers of the dialect for CUDA and HIP are whole.

#include <gtest/gtest.h>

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

}  // namespace
}  // namespace shoal::test
