// Rules of the vendors' runtimes that only some machines, or some moments, enforce.

#include "double/double.hpp"
#include "runtime/harness.hpp"
#include "vendor_test.hpp"

#include <cstdlib>

namespace shoal::test {
namespace {

// This is the code of a call that a capture forbids, in both runtimes.
const auto harmless_failure = static_cast<cudaError_t>(900);

TEST(Double, AnEventIsNotReadyBecauseAQueryFailed) {
  Queue queue;
  const auto x = filled(queue, 2, 7, MemoryKind::pinned);
  const Event event = queue.record();
  gpu_double::fail_calls("EventQuery", harmless_failure);
  EXPECT_FALSE(event.ready());
  EXPECT_TRUE(eventually([&] { return event.ready(); }));
  EXPECT_EQ(x.span()[1], 7);
}

TEST(Double, TheRingIsNotReusedAfterAQueryOrAWaitFailed) {
  constexpr Index count = 3000;  // 48 KB of scalars for each call, and several chunks in all
  Queue queue;
  auto x = filled(queue, count, 0);
  const auto ones = filled(queue, count, 1);
  gpu_double::fail_calls("EventQuery", harmless_failure, 1000);
  for (int call = 1; call <= 40; ++call) {
    axpy(queue, Doubles(count, call), strided(column(ones.data(), 1), 1, count),
         strided(column(x.data(), 1), 1, count));
    if (call == 35) {
      gpu_double::fail_calls("StreamSynchronize", harmless_failure);
      EXPECT_THROW(queue.sync(), DeviceError);
    }
  }
  EXPECT_EQ(download(queue, x), Doubles(count, 820));
}

TEST(Double, LibrariesAndPoolsWorkBesideACaptureAndTheUserKeepsTheirMode) {
  Queue queue;
  const DeviceGuard guard{queue.device()};
  const UsersStream stream;
  const GlobalCapture capture{stream.get()};
  EXPECT_TRUE(multiplies(queue, 128));
  queue.device().pool().trim();
  queue.run(on_any_device("mode", [] {
    cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
    EXPECT_EQ(cudaThreadExchangeStreamCaptureMode(&mode), cudaSuccess);
    EXPECT_EQ(mode, cudaStreamCaptureModeGlobal);
  }));
  queue.sync();
}

TEST(Double, WithoutConcurrentAccessTheUnifiedKindsAreValidAtOnce) {
  for (const MemoryKind kind : {MemoryKind::unified, MemoryKind::unified_host}) {
    in_fresh_process([&] {
      gpu_double::card(0).concurrent_managed_access = false;
      Queue queue;
      Queue busy;
      const auto pending = filled(busy, 2, 0);
      Buffer<double> x{queue, 2, kind};
      std::ranges::fill(x.span(), 3);
      scal(queue, 2, column(x.data(), 2));
      EXPECT_EQ(download(queue, x), (Doubles{6, 6}));
      EXPECT_EQ(owner_of(x.data())->kind, kind);
      x = {};
      queue.device().pool(kind).trim();
    });
  }
}

TEST(Double, WithoutConcurrentAccessTheHostKeepsOffTheUsersManagedMemory) {
  in_fresh_process([] {
    gpu_double::card(0).concurrent_managed_access = false;
    Queue queue;
    Queue host{Device::host()};
    Queue busy;
    const auto pending = filled(busy, 2, 0);
    void* memory = nullptr;
    ASSERT_EQ(cudaMallocManaged(&memory, 4 * sizeof(double), cudaMemAttachGlobal), cudaSuccess);
    auto* const managed = static_cast<double*>(memory);
    for (Queue* copier : {&queue, &host}) {
      const Doubles values{1, 2, 3, 4};
      Doubles odd(2);
      copier->copy(values.data(), managed, 4);
      copy(*copier, column(managed, 2, 2), column(odd.data(), 2));
      EXPECT_EQ(download(*copier, managed, 4), values);
      EXPECT_EQ(odd, (Doubles{1, 3}));
    }
  });
}

TEST(Double, MorePinnedMemoryThanTheDriverTakesIsOutOfMemory) {
  Queue queue;
  EXPECT_THROW((Buffer<char>{queue, Index{1} << 40, MemoryKind::pinned}), OutOfMemory);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  EXPECT_TRUE(multiplies(queue));
}

/// Runs an action when the static objects that are newer than itself are gone.
struct AtExit {
  ~AtExit() {
    if (!action()) {
      std::_Exit(EXIT_FAILURE);
    }
  }
  std::function<bool()> action;
};

TEST(Double, NoCallReachesTheRuntimeAfterItHasShutDown) {
  in_fresh_process([] {
    static std::optional<Queue> queue;
    static Buffer<double> x;
    static const AtExit late{[] {
      std::ignore = owner_of(&queue);
      return throws<DeviceError>([] { multiplies(*queue); }, {"shut down"}) &&
             throws<Unavailable>([] { open_card(1); }, {"shut down"});
    }};
    x = filled(queue.emplace(), 2, 1);
    std::ignore = queue->native<VendorContext>().blas_handle();
  });
}

TEST(Double, NoCallReachesTheLibraryAfterItHasShutDown) {
  in_fresh_process([] {
    constexpr Index n = 128;
    static Queue queue;
    static const Buffer<double> a = filled(queue, n * n, 1);
    static Buffer<double> c{queue, n * n};
    static Plan plan;
    // CUDA's runtime outlasts cuBLAS, so Shoal's kernels take over.
    static const AtExit late{[] {
      const auto runs = [] {
        queue.run(plan);
        return download(queue, c) == Doubles(n * n, n);
      };
      return is_cuda ? runs() : bool{throws<DeviceError>(runs, {"shut down"})};
    }};
    plan = queue.plan([] {
      gemm(queue, 1, col_major(a.data(), n, n), col_major(a.data(), n, n), 0,
           col_major(c.data(), n, n));
    });
  });
}

}  // namespace
}  // namespace shoal::test
