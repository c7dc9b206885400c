// Allocators of the user's, pools without a cache, and the std::pmr resource.

#include "runtime/counting_allocator.hpp"
#include "runtime/harness.hpp"

#include <cstdint>
#include <cstdlib>
#include <memory_resource>
#include <numeric>
#include <thread>

namespace shoal::test {
namespace {

class Allocators : public TwoQueues, public testing::WithParamInterface<MemoryKind> {
 protected:
  Allocators() { pool.trim(); }
  void TearDown() override {
    pool.set_allocator(nullptr);
    pool.set_caching(true);
  }

  const MemoryKind kind = GetParam();
  const Pool pool = device.pool(kind);
  std::shared_ptr<CountingAllocator> counting = std::make_shared<CountingAllocator>(device);
};

INSTANTIATE_TEST_SUITE_P(, Allocators, testing::ValuesIn(all_kinds),
                         [](const auto& given) { return to_string(given.param); });

TEST_P(Allocators, UnderADeviceServeEveryQueueThroughTheCache) {
  pool.set_allocator(counting);
  for (Queue* user : {&queue, &other, &queue}) {
    EXPECT_EQ(download(*user, filled(*user, 100, 3, kind)), Doubles(100, 3));
  }
  EXPECT_EQ(counting->calls, 1);
  EXPECT_EQ(counting->live(), 1U);
  pool.trim();
  EXPECT_EQ(counting->live(), 0U);
}

TEST_P(Allocators, GetBackTheirOwnMemoryAfterTheyAreReplaced) {
  Buffer<double> before{queue, 10, kind};
  pool.set_allocator(counting);
  Buffer<double> during{queue, 10, kind};
  std::ignore = Buffer<double>{queue, 10, kind};
  pool.set_allocator(nullptr);
  EXPECT_EQ(counting->live(), 1U);
  before = {};
  during = {};
  EXPECT_EQ(counting->live(), 0U);
  EXPECT_EQ(counting.use_count(), 1);
}

TEST_P(Allocators, UnderAQueueServeItAloneAndEndWithIt) {
  const PoolStats shared = pool.stats();
  Buffer<double> survivor;
  {
    Queue own{device, counting};
    survivor = filled(own, 100, 3, kind);
    std::ignore = filled(own, 5000, 4, kind);
    EXPECT_EQ(own.pool(kind).stats().upstream_calls, 2);
    EXPECT_EQ(pool.stats().upstream_calls, shared.upstream_calls);
    EXPECT_EQ(owner_of(survivor.data())->kind, kind);
    std::ignore = Buffer<double>{queue, 100, kind};
    EXPECT_EQ(counting->calls, 2);
  }
  EXPECT_EQ(counting->live(), 1U);
  EXPECT_EQ(download(queue, survivor), Doubles(100, 3));
  survivor = {};
  EXPECT_EQ(counting->live(), 0U);
  EXPECT_EQ(counting.use_count(), 1);
}

TEST_P(Allocators, OfAQueueWaitForTheQueueThatFreesTheirMemory) {
  void* memory = Queue{device, counting}.allocate(100, kind);
  const Hold hold{other};
  other.deallocate(memory);
  EXPECT_EQ(counting->live(), 1U);
  hold.release();
  other.sync();
  EXPECT_EQ(counting->live(), 0U);
}

TEST_P(Allocators, ThatRunOutAreAskedAgainOnceTheCacheIsBack) {
  Queue own{device, counting};
  counting->before_allocation = [&](Index) {
    if (counting->live() > 0) {
      throw std::bad_alloc();
    }
  };
  // What fills it is of another kind, and still has work on it.
  std::ignore =
      filled(own, 100, 1, kind == MemoryKind::pinned ? MemoryKind::device : MemoryKind::pinned);
  const Buffer<double> second = filled(own, 5000, 2, kind);
  EXPECT_TRUE(throws<OutOfMemory>([&] { const Buffer<char> third{own, 77, kind}; },
                                  {"77 bytes", "in use", "reserved", "limit none"}));
  EXPECT_EQ(download(own, second), Doubles(5000, 2));
}

TEST_P(Allocators, PassOnAnyOtherFailureAndLeaveNothingBooked) {
  Queue own{device, counting};
  counting->before_allocation = [](Index) { throw Planted{4}; };
  EXPECT_EQ(planted_in([&] { const Buffer<char> buffer{own, 1, kind}; }), 4);
  EXPECT_EQ(own.pool(kind).stats().reserved, 0);
}

TEST_P(Allocators, MayHandOutAnyMemoryThatTheDeviceCanUse) {
  struct Heap : Allocator {
    void* allocate(Index bytes, MemoryKind /*kind*/) override { return std::malloc(bytes); }
    void deallocate(void* memory, Index, MemoryKind) noexcept override { std::free(memory); }
  };
  Queue own{device, std::make_shared<Heap>()};
  own.pool(kind).set_caching(false);
  for (int round = 0; round < 3; ++round) {
    Buffer<double> x = filled(own, 64, 3, kind);
    scale(own, 2, x.data(), 64);
    EXPECT_EQ(download(own, x), Doubles(64, 6));
  }
}

TEST_P(Allocators, WithoutACacheSeeEveryAllocationAndItsEnd) {
  pool.set_allocator(counting);
  pool.set_caching(false);
  const Hold hold{queue};
  for (int i = 0; i < 5; ++i) {
    std::ignore = filled(queue, 129, 1, kind);
  }
  EXPECT_EQ(counting->calls, 5);
  EXPECT_EQ(counting->live(), 5U) << "their work has not run";
  hold.release();
  queue.sync();
  EXPECT_EQ(counting->live(), 0U);
  EXPECT_EQ(pool.stats().reserved, 0);
}

TEST_P(Allocators, AreNotDrainedByALoopThatNeverSyncs) {
  for (const bool caching : {true, false}) {
    Queue own{device, counting};
    own.pool(kind).set_caching(caching);
    std::size_t most = 0;
    for (int i = 0; i < 3000; ++i) {
      std::ignore = filled(own, 1, 1, kind);
      most = std::max(most, counting->live());
    }
    EXPECT_LE(most, 1024U);
  }
}

TEST_P(Allocators, GetRawMemoryBackFromInsideAHostFunction) {
  const auto free = [this](void* memory) { queue.deallocate(memory); };
  queue.call([owned = std::unique_ptr<void, decltype(free)>{queue.allocate(10, kind), free}] {});
  queue.sync();
  EXPECT_EQ(pool.stats().in_use, 0);
}

TEST(AllocationUnderALimit, WaitsForAQueueThatIsOnlySlow) {
  if (!runs_host_bodies(Device::best())) {
    GTEST_SKIP() << "only a body can be slow for a known time, and be no host function";
  }
  Queue slow;
  Queue waiting;
  slow.pool().trim();
  slow.pool().set_limit(1024);
  keep_busy(slow, std::chrono::milliseconds{2200});
  waiting.wait(slow.record());
  std::ignore = filled(waiting, 128, 1);
  EXPECT_NO_THROW(Buffer<double>(slow, 128));
  slow.pool().set_limit(std::nullopt);
}

TEST(AllocationUnderALimit, DoesNotWaitForTheBodyThatAsks) {
  Queue asking{Device::host()};
  Queue behind{Device::host()};
  asking.pool().trim();
  asking.pool().set_limit(1024);
  const Hold hold{asking};
  asking.run(on_host(
      [](HostContext&) { std::ignore = Queue(Device::host(), Mode::immediate).allocate(1024); }));
  behind.wait(asking.record());
  std::ignore = filled(behind, 128, 1);
  hold.release();
  EXPECT_TRUE(throws<OutOfMemory>([&] { asking.sync(); }));
  asking.pool().set_limit(std::nullopt);
}

using Resources = TwoQueues;

TEST_F(Resources, AlignWhatAnAllocatorDoesNot) {
  struct Odd : Allocator {
    void* allocate(Index bytes, MemoryKind /*kind*/) override {
      auto* start = static_cast<char*>(std::malloc(bytes + 8));
      return start + 8;
    }
    void deallocate(void* memory, Index, MemoryKind) noexcept override {
      std::free(static_cast<char*>(memory) - 8);
    }
  };
  Queue own{device, std::make_shared<Odd>()};
  MemoryResource resource{own};
  void* memory = resource.allocate(256, 64);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(memory) % 64, 0U);
  std::fill_n(static_cast<char*>(memory), 256, 'x');
  resource.deallocate(memory, 256, 64);
  EXPECT_EQ(own.pool(MemoryKind::pinned).stats().in_use, 0);
}

TEST_F(Resources, GiveContainersMemoryThatTheDeviceComputesIn) {
  for (const MemoryKind kind :
       {MemoryKind::pinned, MemoryKind::unified, MemoryKind::unified_host}) {
    MemoryResource resource{queue, kind};
    std::pmr::vector<double> x{&resource};
    while (x.size() < 2000) {
      x.push_back(1);
    }
    EXPECT_EQ(owner_of(x.data())->kind, kind);
    scale(queue, 3, x.data(), 2000);
    queue.sync();
    EXPECT_EQ(std::accumulate(x.begin(), x.end(), 0.0), 6000);
  }
}

TEST_F(Resources, ReleaseAfterTheWorkOnTheirQueue) {
  MemoryResource resource{queue};
  Buffer<double> x{queue, 100};
  const Hold hold{queue};
  queue.copy(std::pmr::vector<double>(100, 5, &resource).data(), x.data(), 100);
  const std::pmr::vector<double> next(100, 6, &resource);
  hold.release();
  EXPECT_EQ(download(queue, x), Doubles(100, 5));
}

TEST_F(Resources, HonourAnyAlignmentAndAnEmptyRequest) {
  MemoryResource resource{queue};
  for (std::size_t alignment = 1; alignment <= 1U << 16U; alignment *= 4) {
    for (const std::size_t bytes : {0UL, 1UL, 5000UL}) {
      auto* memory = static_cast<char*>(resource.allocate(bytes, alignment));
      EXPECT_EQ(reinterpret_cast<std::uintptr_t>(memory) % alignment, 0U);
      std::fill_n(memory, bytes, 'x');
      resource.deallocate(memory, bytes, alignment);
    }
  }
  EXPECT_EQ(device.pool(MemoryKind::pinned).stats().in_use, 0);
  const volatile std::size_t endless = SIZE_MAX;
  EXPECT_TRUE(throws<OutOfMemory>([&] { std::ignore = resource.allocate(endless, 4096); }));
}

TEST_F(Resources, ServeManyThreadsAndOutliveTheirQueue) {
  MemoryResource resource{queue};
  const auto churn = [&](int seed) {
    for (std::size_t size = 1; size < 200; ++size) {
      const std::pmr::vector<int> values(size, seed, &resource);
      EXPECT_EQ(values.back(), seed);
    }
  };
  on_threads(4, churn);
  queue = Queue{device};
  churn(9);
}

TEST_F(Resources, AreEqualIfTheyReleaseAlike) {
  EXPECT_TRUE(MemoryResource{queue} == MemoryResource{queue});
  EXPECT_FALSE(MemoryResource{queue} == MemoryResource{other});
  EXPECT_FALSE(MemoryResource{queue} == MemoryResource(queue, MemoryKind::unified));
  EXPECT_FALSE(MemoryResource{queue} == *std::pmr::new_delete_resource());
}

TEST_F(Resources, RefuseDeviceMemory) {
  EXPECT_TRUE(
      refused([&] { const MemoryResource resource(queue, MemoryKind::device); }, {"pinned"}));
}

}  // namespace
}  // namespace shoal::test
