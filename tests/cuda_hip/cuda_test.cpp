// NVIDIA's cards and contexts, on the double.

#include "double/double.hpp"
#include "runtime/harness.hpp"
#include "vendor_test.hpp"

#include <cstdlib>
#include <thread>

namespace shoal::test {
namespace {

using gpu_double::card;

TEST(CudaDouble, UsingOneCardBuildsNoContextOnAnother) {
  in_fresh_process([] {
    EXPECT_GE(Device::all().size(), 4);
    EXPECT_FALSE(gpu_double::has_context(1));
    const Device second = open_card(1);
    Queue queue{second};
    EXPECT_TRUE(multiplies(queue));
    std::thread{[&, buffer = Buffer<int>{queue, 9}]() mutable {
      buffer = {};
      second.pool().trim();
      EXPECT_EQ(gpu_double::current_card(), -1);
    }}.join();
    EXPECT_FALSE(gpu_double::has_context(0));
    ASSERT_EQ(cudaSetDevice(0), cudaSuccess);
    EXPECT_TRUE(multiplies(queue));
    EXPECT_EQ(gpu_double::current_card(), 0);
  });
}

TEST(CudaDouble, CapabilitiesFollowTheTrueThresholds) {
  struct Known {
    const char* name;
    int major, minor;
    bool matrix_units, bf16, fp8;
  };
  for (const Known known :
       {Known{"NVIDIA GeForce GTX 1660", 7, 5, false, false, false},
        Known{"NVIDIA T400 4GB", 7, 5, false, false, false},
        Known{"Tesla T4", 7, 5, true, false, false}, Known{"NVIDIA A10", 8, 6, true, true, false},
        Known{"NVIDIA L4", 8, 9, true, true, true}}) {
    in_fresh_process([&] {
      card(0) = {known.name, known.major, known.minor};
      const Device device = Device::open("cuda");
      EXPECT_EQ(device.info().matrix_units, known.matrix_units);
      EXPECT_EQ(device.support(Precision::bf16) == Support::accelerated, known.bf16);
      EXPECT_EQ(device.support(Precision::fp8) != Support::none, known.fp8);
      EXPECT_EQ(device.info().pci_bus_id, "0000:c0:00.0");
    });
  }
}

TEST(CudaDouble, ACardThatIsTooOldForTheKernelsIsPassedOver) {
  in_fresh_process([] {
    unsetenv("SHOAL_DEVICE");
    card(1) = {"Strong", 6, 0, 100};
    EXPECT_EQ(Device::best().id(), DeviceId::cuda(0));
  });
}

}  // namespace
}  // namespace shoal::test
