// What only the double can show: which calls the plugin makes, other cards, and faults.

#include "double/double.hpp"
#include "runtime/harness.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>

namespace shoal::test {
namespace {

using cuda_double::calls;
using cuda_double::card;

TEST(CudaDouble, UsingOneCardBuildsNoContextOnAnother) {
  in_fresh_process([] {
    EXPECT_GE(Device::all().size(), 4);
    EXPECT_FALSE(cuda_double::has_context(1));
    const Device second = Device::open("cuda:1");
    Queue queue{second};
    EXPECT_TRUE(multiplies(queue));
    std::thread{[&, buffer = Buffer<int>{queue, 9}]() mutable {
      buffer = {};
      second.pool().trim();
      EXPECT_EQ(cuda_double::current_card(), -1);
    }}.join();
    EXPECT_FALSE(cuda_double::has_context(0));
    ASSERT_EQ(cudaSetDevice(0), cudaSuccess);
    EXPECT_TRUE(multiplies(queue));
    EXPECT_EQ(cuda_double::current_card(), 0);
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

TEST(CudaDouble, TheBestCardIsTheStrongestThatCanRunTheKernels) {
  for (const int major : {9, 6}) {
    in_fresh_process([&] {
      unsetenv("SHOAL_DEVICE");
      card(1) = {"Strong", major, 0, 100};
      EXPECT_EQ(Device::best().id(), DeviceId::cuda(major == 9 ? 1 : 0));
    });
  }
}

TEST(CudaDouble, ALostCardIsAnErrorAtEveryWaiter) {
  in_fresh_process(
      [] {
        Queue queue;
        Queue other;
        const auto x = filled(queue, 4, 1);
        const Event event = queue.record();
        other.wait(event);
        cuda_double::fail_next(cudaErrorIllegalAddress);
        EXPECT_TRUE(
            throws<DeviceError>([&] { event.sync(); }, {"cuda:0", "cudaErrorIllegalAddress"}));
        EXPECT_TRUE(event.ready());
        EXPECT_THROW(other.sync(), DeviceError);
        EXPECT_THROW(queue.sync(), DeviceError);
        EXPECT_TRUE(throws<DeviceError>([] { const Queue late; }, {"lost"}));
      },
      "");
}

TEST(CudaDouble, LibrariesLoadOnFirstUseAndHandlesAreKept) {
  in_fresh_process([] {
    for (int round = 0; round < 3; ++round) {
      Queue queue;
      EXPECT_TRUE(multiplies(queue));
      EXPECT_EQ(calls("a new handle"), std::min(round, 1));
      EXPECT_NE(queue.native<CudaContext>().blas_handle(), nullptr);
    }
  });
}

TEST(CudaDouble, WithoutCublasItsOwnKernelsServe) {
  in_fresh_process([] {
    setenv("CUDA_DOUBLE_NO_LIBRARIES", "1", 1);
    Queue queue;
    EXPECT_TRUE(multiplies(queue, 130));
    EXPECT_TRUE(
        throws<Unavailable>([&] { queue.native<CudaContext>().blas_handle(); }, {"libcublas"}));
  });
}

TEST(CudaDouble, NoCallWaitsAndTheRingIsNotReusedEarly) {
  constexpr Index count = 3000;  // 24 KB of scalars for each call, and several chunks in all
  Queue queue;
  auto x = filled(queue, count, 0);
  const auto ones = filled(queue, count, 1);
  const auto waits = [] {
    return calls("cudaStreamSynchronize") + calls("cudaEventSynchronize") +
           calls("a blocking copy");
  };
  const int before = waits();
  for (int call = 1; call <= 100; ++call) {
    axpy(queue, Doubles(count, call), strided(column(ones.data(), 1), 1, count),
         strided(column(x.data(), 1), 1, count));
  }
  EXPECT_EQ(waits(), before);
  EXPECT_EQ(download(queue, x), Doubles(count, 5050));
}

TEST(CudaDouble, ACopyBetweenPinnedBuffersIsNotLeftToTheDriver) {
  Queue queue;
  auto x = filled(queue, 2, 5, MemoryKind::pinned);
  Buffer<double> y{queue, 2, MemoryKind::pinned};
  const int before = calls("a blocking copy");
  queue.copy(x.data(), y.data(), 2);
  queue.sync();
  EXPECT_EQ(y.span()[1], 5);
  EXPECT_EQ(calls("a blocking copy"), before);
}

TEST(CudaDouble, AForkedChildIsToldWhyItCannotUseTheCard) {
  Queue queue;
  const auto x = filled(queue, 2, 5);
  queue.sync();
  const pid_t child = fork();
  if (child == 0) {
    Queue host{Device::host()};
    _exit(throws<Unavailable>([&] { multiplies(queue); }, {"fork()"}) &&
                  throws<Unavailable>([&] { download(host, x); }, {"fork()"})
              ? 0
              : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST(CudaDouble, AMixedBatchTakesAHandfulOfLaunchesAndAPlanOneGraph) {
  Queue queue;
  auto memory = filled(queue, 70 * 70 * 71, 0);
  std::vector<Matrix<double>> a, c;
  for (Index n = 1; n <= 70; ++n) {
    a.push_back(col_major(memory.data(), n, 2));
    c.push_back(col_major(memory.data() + n * 70 * 70, n, n));
  }
  const int launches = calls("cudaLaunchKernel");
  syrk(queue, Uplo::lower, 1, a, 0, c);
  EXPECT_EQ(calls("cudaLaunchKernel") - launches, 6);

  const Plan plan = queue.plan([&] {
    syrk(queue, Uplo::lower, 1, a, 0, c);
    scal(queue, 2, c);
  });
  const auto made = [] {
    return Ints{calls("cudaGraphLaunch"), calls("cudaLaunchKernel") + calls("cudaMemcpyAsync")};
  };
  const Ints before = made();
  queue.run(plan);
  EXPECT_EQ(made(), (Ints{before[0] + 1, before[1]}));
}

TEST(CudaDouble, CopiesBetweenCardsGoDirectlyAndOnlyManagedMemoryIsPrefetched) {
  Queue first{Device::open("cuda:0")};
  Queue second{Device::open("cuda:1")};
  const auto x = filled(first, 4, 7, MemoryKind::unified);
  const auto y = filled(first, 4, 7);
  Buffer<double> z{second, 4};
  const int blocking = calls("a blocking copy");
  const int prefetches = calls("cudaMemPrefetchAsync");
  first.prefetch(x.data(), 4, first.device());
  first.prefetch(y.data(), 4, Device::host());
  second.wait(first.record());
  second.copy(y.data(), z.data(), 4);
  second.sync();
  EXPECT_EQ(calls("a blocking copy"), blocking);
  EXPECT_EQ(calls("cudaMemPrefetchAsync"), prefetches + 1);
  EXPECT_GE(calls("cudaDeviceEnablePeerAccess"), 1);
  EXPECT_EQ(download(second, z), Doubles(4, 7));
}

}  // namespace
}  // namespace shoal::test
