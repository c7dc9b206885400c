// AMD's cards and libraries, on the double.

#include "double/double.hpp"
#include "runtime/harness.hpp"
#include "vendor_test.hpp"

#include <dlfcn.h>

namespace shoal::test {
namespace {

using gpu_double::calls;
using gpu_double::card;

TEST(HipDouble, EachWaveSizeHasItsCapabilitiesAndRunsTheKernels) {
  in_fresh_process([] {
    card(1) = {.name = "", .target = "gfx1030", .wave = 32};
    for (const bool cdna : {true, false}) {
      const Device device = open_card(cdna ? 0 : 1);
      const DeviceInfo& info = device.info();
      EXPECT_EQ(info.name, cdna ? "Double" : "AMD gfx1030");
      EXPECT_EQ(info.architecture, cdna ? "gfx90a" : "gfx1030");
      EXPECT_EQ(info.compute_capability, std::nullopt);
      EXPECT_EQ(info.warp_size, cdna ? 64 : 32);
      EXPECT_EQ(info.warps_per_multiprocessor, cdna ? 32 : 64);
      EXPECT_EQ(info.matrix_units, cdna);
      EXPECT_EQ(device.support(Precision::fp64), cdna ? Support::accelerated : Support::runs);
      EXPECT_EQ(device.support(Precision::int8), Support::accelerated);
      EXPECT_EQ(device.support(Precision::fp8), Support::none);
      Queue queue{device};
      EXPECT_TRUE(multiplies(queue));
    }
    EXPECT_EQ(calls("a range named gemm"), 2);
  });
}

TEST(HipDouble, NoKernelIsLoadedWhileOneCardHasNone) {
  in_fresh_process([] {
    card(1).target = "gfx1036";
    EXPECT_TRUE(throws<Unavailable>([] { open_card(0); },
                                    {"card 1 is gfx1036", "gfx90a", "HIP_VISIBLE_DEVICES"}));
    EXPECT_EQ(calls("FuncGetAttributes"), 0);
  });
}

// The test's folder of kernels has only gfx90a's, and the double aborts as rocBLAS does.
TEST(HipDouble, RocblasIsNotLoadedWhileOneCardHasNoKernelsInIt) {
  for (const bool mixed : {true, false}) {
    in_fresh_process([&] {
      card(1).target = mixed ? "gfx1030" : "gfx90a";
      Queue queue{open_card(0)};
      EXPECT_TRUE(multiplies(queue, 130));
      EXPECT_EQ(calls("rocblas_dgemm_strided_batched") + calls("rocblas_dgemm"), mixed ? 0 : 1);
      const auto get_handle = [&] { queue.native<HipContext>().blas_handle(); };
      EXPECT_EQ(bool{throws<Unavailable>(get_handle, {"no kernels for gfx1030"})}, mixed);
    });
  }
}

TEST(HipDouble, NoStreamPassesToOrFromASecondRuntime) {
  in_fresh_process([] {
    Queue queue;
    const DeviceGuard guard{queue.device()};
    const UsersStream stream;
    ASSERT_NE(dlopen(SECOND_RUNTIME, RTLD_NOW | RTLD_LOCAL), nullptr);
    EXPECT_TRUE(throws<Unsupported>([&] { Queue::adopt(queue.device(), stream.get()); },
                                    {"two HIP runtimes", SECOND_RUNTIME}));
    EXPECT_TRUE(throws<Unsupported>([&] { std::ignore = queue.native<HipContext>(); },
                                    {"two HIP runtimes"}));
    EXPECT_TRUE(multiplies(queue));
  });
}

TEST(HipDouble, ACudaCardIsNotTakenForAPeer) {
  Queue amd{open_card(0)};
  Queue nvidia{Device::open("cuda")};
  const auto x = filled(nvidia, 4, 7);
  Buffer<double> y{amd, 4};
  const int peers = calls("DeviceEnablePeerAccess");
  amd.wait(nvidia.record());
  amd.copy(x.data(), y.data(), 4);
  EXPECT_EQ(download(amd, y), Doubles(4, 7));
  EXPECT_EQ(calls("DeviceEnablePeerAccess"), peers);
}

}  // namespace
}  // namespace shoal::test
