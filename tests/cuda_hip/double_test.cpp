// What only the double can show: which calls the plugin makes, other cards, and faults.

#include "double/double.hpp"
#include "runtime/harness.hpp"
#include "vendor_test.hpp"

#include <shoal/blaspp.hpp>

#include <cstdlib>

namespace shoal::test {
namespace {

using gpu_double::calls;
using gpu_double::card;

TEST(Double, TheCallersCardStaysCurrentAndItsLastErrorClean) {
  Queue queue{open_card(1)};
  ASSERT_EQ(cudaSetDevice(0), cudaSuccess);
  std::ignore = cudaGetLastError();
  EXPECT_TRUE(multiplies(queue));
  EXPECT_EQ(gpu_double::current_card(), 0);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

TEST(Double, TheBestCardIsTheStrongestAndIsTestedOnce) {
  in_fresh_process([] {
    unsetenv("SHOAL_DEVICE");
    card(1).multiprocessors = 100;
    Queue host{Device::host()};  // whose parallel bodies may use no queue of the user's
    host.run(on_host([](HostContext& context) {
      context.parallel_for(1, [](Index, Index) { EXPECT_EQ(Device::best(), open_card(1)); });
    }));
    host.sync();
    EXPECT_EQ(calls("GraphLaunch"), 1);
    EXPECT_EQ(Device::best().pool().stats().peak, 0);
    EXPECT_EQ(calls("GraphLaunch"), 1);
  });
}

TEST(Double, ACardThatFailsItsSelfTestIsPassedOverUnlessItIsNamed) {
  in_fresh_process(
      [] {
        card(0).multiprocessors = 100;
        gpu_double::drop_kernels(0);
        EXPECT_EQ(Device::best(), open_card(0));
        unsetenv("SHOAL_DEVICE");
        EXPECT_EQ(Device::best(), open_card(1));
        EXPECT_EQ(Device::best(), open_card(1));
      },
      "^shoal: [a-z]*:0 failed its self-test[^\n]*shoal check[^\n]*wrong result\n$");
  in_fresh_process(
      [] {
        unsetenv("SHOAL_DEVICE");
        gpu_double::fail_next(illegal_address);
        EXPECT_EQ(Device::best(), Device::host());
      },
      "failed its self-test[^\n]*ErrorIllegalAddress");
}

TEST(Double, ALostCardIsAnErrorAtEveryWaiter) {
  in_fresh_process(
      [] {
        Queue queue;
        Queue other;
        const auto x = filled(queue, 4, 1);
        const Event event = queue.record();
        other.wait(event);
        gpu_double::fail_next(illegal_address);
        EXPECT_TRUE(throws<DeviceError>([&] { event.sync(); },
                                        {to_string(vendor) + ":0", "ErrorIllegalAddress"}));
        EXPECT_TRUE(event.ready());
        EXPECT_THROW(other.sync(), DeviceError);
        EXPECT_THROW(queue.sync(), DeviceError);
        EXPECT_TRUE(throws<DeviceError>([] { const Queue late; }, {"lost"}));
      },
      "");
}

TEST(Double, LibrariesLoadOnFirstUseAndHandlesAreKept) {
  in_fresh_process([] {
    for (int round = 0; round < 3; ++round) {
      Queue queue;
      EXPECT_TRUE(multiplies(queue));
      EXPECT_EQ(calls("a new handle"), std::min(round, 1));
      EXPECT_NE(queue.native<VendorContext>().blas_handle(), nullptr);
    }
  });
}

TEST(Double, BlasppGivesTheHandleAndSetsTheCard) {
  in_fresh_process([] {
    const blaspp::Queue queue(0);
    const decltype(queue.base().native<VendorContext>().blas_handle()) handle = queue.handle();
    EXPECT_EQ(handle, queue.base().native<VendorContext>().blas_handle());
    blaspp::internal_set_device(1);
    EXPECT_EQ(gpu_double::current_card(), 1);
  });
}

TEST(Double, WithoutTheLibraryItsOwnKernelsServe) {
  in_fresh_process([] {
    setenv("GPU_DOUBLE_NO_LIBRARIES", "1", 1);
    Queue queue;
    EXPECT_TRUE(multiplies(queue, 130));
    EXPECT_TRUE(throws<Unavailable>([&] { queue.native<VendorContext>().blas_handle(); },
                                    {is_cuda ? "libcublas" : "librocblas"}));
  });
}

TEST(Double, NoCallWaitsAndTheRingIsNotReusedEarly) {
  constexpr Index count = 3000;  // 24 KB of scalars for each call, and several chunks in all
  Queue queue;
  auto x = filled(queue, count, 0);
  const auto ones = filled(queue, count, 1);
  const auto waits = [] {
    return calls("StreamSynchronize") + calls("EventSynchronize") + calls("a blocking copy");
  };
  const int before = waits();
  for (int call = 1; call <= 100; ++call) {
    axpy(queue, Doubles(count, call), strided(column(ones.data(), 1), 1, count),
         strided(column(x.data(), 1), 1, count));
  }
  EXPECT_EQ(waits(), before);
  EXPECT_EQ(download(queue, x), Doubles(count, 5050));
}

TEST(Double, ACopyBetweenPinnedBuffersIsNotLeftToTheDriver) {
  Queue queue;
  auto x = filled(queue, 2, 5, MemoryKind::pinned);
  Buffer<double> y{queue, 2, MemoryKind::pinned};
  const int before = calls("a blocking copy");
  queue.copy(x.data(), y.data(), 2);
  queue.sync();
  EXPECT_EQ(y.span()[1], 5);
  EXPECT_EQ(calls("a blocking copy"), before);
}

TEST(Double, AForkedChildIsToldWhyItCannotUseTheCard) {
  Queue queue;
  const auto x = filled(queue, 2, 5);
  queue.sync();
  in_child([&] {
    Queue host{Device::host()};
    EXPECT_TRUE(throws<Unavailable>([&] { multiplies(queue); }, {"fork()"}));
    EXPECT_TRUE(throws<Unavailable>([&] { download(host, x); }, {"fork()"}));
  });
}

TEST(Double, AMixedBatchTakesAHandfulOfLaunchesAndAPlanOneGraph) {
  Queue queue;
  auto memory = filled(queue, 70 * 70 * 71, 0);
  std::vector<Matrix<double>> a, c;
  for (Index n = 1; n <= 70; ++n) {
    a.push_back(col_major(memory.data(), n, 2));
    c.push_back(col_major(memory.data() + n * 70 * 70, n, n));
  }
  const int launches = calls("LaunchKernel");
  syrk(queue, Uplo::lower, 1, a, 0, c);
  EXPECT_EQ(calls("LaunchKernel") - launches, 6);

  const Plan plan = queue.plan([&] {
    syrk(queue, Uplo::lower, 1, a, 0, c);
    scal(queue, 2, c);
  });
  const auto made = [] {
    return Ints{calls("GraphLaunch"), calls("LaunchKernel") + calls("MemcpyAsync")};
  };
  const Ints before = made();
  queue.run(plan);
  EXPECT_EQ(made(), (Ints{before[0] + 1, before[1]}));
}

TEST(Double, AFusedFunctionIsOneGraphAndWaitsForNothingEvenWhenObserved) {
  Queue queue;
  auto a = filled(queue, 5, 4);
  auto b = filled(queue, 5, 6);
  const auto items = [](Buffer<double>& memory) {
    return strided(col_major(memory.data(), 1, 1), 1, 5);
  };
  const KernelLog observer;
  const auto body = [](const Value<double>& x, Value<double>& y) { y = solve(x, y * y) + x; };
  const Plan plan = fuse(queue, body, items(a), items(b));
  const auto made = [] {
    return Ints{calls("GraphLaunch"), calls("LaunchKernel") + calls("MemcpyAsync"),
                calls("StreamSynchronize") + calls("EventSynchronize")};
  };
  const Ints before = made();
  queue.run(plan);
  EXPECT_EQ(made(), (Ints{before[0] + 1, before[1], before[2]}));
  EXPECT_EQ(download(queue, b), Doubles(5, 13));
}

TEST(Double, CopiesBetweenCardsGoDirectlyAndOnlyManagedMemoryIsPrefetched) {
  Queue first{open_card(0)};
  Queue second{open_card(1)};
  const auto x = filled(first, 4, 7, MemoryKind::unified);
  const auto y = filled(first, 4, 7);
  Buffer<double> z{second, 4};
  const int blocking = calls("a blocking copy");
  const int prefetches = calls("MemPrefetchAsync");
  first.prefetch(x.data(), 4, first.device());
  first.prefetch(y.data(), 4, Device::host());
  second.wait(first.record());
  second.copy(y.data(), z.data(), 4);
  second.sync();
  EXPECT_EQ(calls("a blocking copy"), blocking);
  EXPECT_EQ(calls("MemPrefetchAsync"), prefetches + 1);
  EXPECT_GE(calls("DeviceEnablePeerAccess"), 1);
  EXPECT_EQ(download(second, z), Doubles(4, 7));
}

}  // namespace
}  // namespace shoal::test
