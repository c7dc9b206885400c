// Memory that is released behind queued work: how much of it piles up, and when it comes back.

#include "runtime/harness.hpp"

#include <algorithm>
#include <deque>
#include <tuple>
#include <utility>

namespace shoal::test {
namespace {

constexpr Index two_mib = Index{2} << 20;
constexpr Index documented_bound = Index{256} << 20;

/// Its queue has pools of its own, whose peak no other test has raised.
class Backlog : public testing::Test {
 protected:
  /// Releases `count` buffers of 2 MiB, each behind one more call, and returns the most that the
  /// pool reserved.
  Index churn(MemoryKind kind, int count, const Action& between = [] {}) {
    Index most = 0;
    for (int i = 0; i < count; ++i) {
      const Buffer<char> temporary{queue, two_mib, kind};
      queue.call([] {});
      between();
      most = std::max(most, queue.pool(kind).stats().reserved);
    }
    return most;
  }

  Device device = Device::best();
  Queue queue{device, device.allocator()};
};

/// Holds a lane up until `pool` has stopped growing or passed the bound, and a moment longer.
void outlast_the_producer(Queue& queue, const Pool& pool) {
  queue.call([pool] {
    Index seen = 0;
    do {
      seen = pool.stats().reserved;
      std::ignore = Gate{}.opens_soon();
    } while (seen != pool.stats().reserved && pool.stats().reserved <= documented_bound);
    std::ignore = Gate{}.opens_soon();
  });
}

TEST_F(Backlog, OfMemoryThatTheHostMayTouchIsBounded) {
  for (const MemoryKind kind : {MemoryKind::pinned, MemoryKind::unified}) {
    outlast_the_producer(queue, queue.pool(kind));
    EXPECT_LE(churn(kind, 160), documented_bound + 2 * two_mib);
    queue.sync();
    queue.pool(kind).trim();
  }
}

TEST_F(Backlog, OfDeviceMemoryIsBoundedInAFork) {
  queue.fork(4);
  outlast_the_producer(queue, queue.pool());
  EXPECT_LE(churn(MemoryKind::device, 200, [&] { queue.revolve(); }),
            documented_bound + 2 * two_mib);
}

TEST_F(Backlog, IsBoundedWithoutACache) {
  queue.pool().set_caching(false);
  outlast_the_producer(queue, queue.pool());
  EXPECT_LE(churn(MemoryKind::device, 200), documented_bound + 2 * two_mib);
}

TEST_F(Backlog, IsBoundedBehindTheQueueThatDeallocates) {
  Queue consumer{device};
  outlast_the_producer(consumer, queue.pool());
  for (int i = 0; i < 200; ++i) {
    consumer.deallocate(queue.allocate(two_mib));
    ASSERT_LE(queue.pool().stats().reserved, documented_bound + 2 * two_mib);
  }
}

// Each costs one wait of two seconds, so they run side by side.
TEST_F(Backlog, GrowsRatherThanWaitForCodeThatWaitsForTheProducer) {
  on_threads(shares_host_memory(device) ? 2 : 1, [&](int as_body) {
    Queue blocked{device, device.allocator()};
    blocked.pool().set_caching(false);
    const Gate produced;
    const auto wait = [produced] { EXPECT_TRUE(produced.wait()); };
    as_body != 0 ? blocked.run(on_any_device("wait", wait)) : blocked.call(wait);
    for (int i = 0; i < 200; ++i) {
      const Buffer<char> temporary{blocked, two_mib};
    }
    EXPECT_EQ(blocked.pool().stats().reserved, 200 * two_mib);
    produced.open();
    blocked.sync();
    EXPECT_EQ(blocked.pool().stats().reserved, 0);
  });
}

TEST_F(Backlog, ComesBackInOrderAsTheLanesOfAForkGetOn) {
  constexpr int lanes = 5;
  std::deque<Hold> holds;
  std::vector<Event> events;
  queue.fork(lanes);
  for (int lane = 0; lane < lanes; ++lane) {
    const Buffer<char> temporary{queue, 256};
    holds.emplace_back(queue);
    events.push_back(queue.record());
    queue.revolve();
  }
  // Each buffer was released after the work on its own lane and on all earlier ones.
  for (const auto& [lane, kept] : {std::pair{1, 5}, {0, 3}, {4, 3}, {2, 2}, {3, 0}}) {
    holds[lane].release();
    events[lane].sync();
    const Index expected = Index{kept} * 256;
    EXPECT_TRUE(eventually([&] {
      queue.pool().trim();
      return queue.pool().stats().reserved <= expected;
    }));
    EXPECT_EQ(queue.pool().stats().reserved, expected) << "after lane " << lane;
  }
}

TEST_F(Backlog, BehindOneSecondQueueHoldsUpNoOtherRelease) {
  Queue blocked{device};
  const Hold hold{blocked};
  blocked.deallocate(queue.allocate(256));
  queue.deallocate(queue.allocate(512));
  queue.pool().trim();
  EXPECT_EQ(queue.pool().stats().reserved, 256);
}

TEST_F(Backlog, OfSeveralSizesIsReusedAtOnceAfterTheJoin) {
  const Hold hold{queue};
  for (int round = 0; round < 4; ++round) {
    queue.fork(2);
    for (const Index bytes : {256, 4096, 256, 1024}) {
      const Buffer<char> temporary{queue, bytes};
      queue.revolve();
    }
    queue.join();
  }
  EXPECT_EQ(queue.pool().stats().upstream_calls, 4);
}

TEST(QueuesWithAllocators, EachOwnTheirAddressesEvenInsideOneAnothers) {
  const Device host = Device::host();
  std::deque<Queue> queues;
  std::vector<char*> blocks;
  for (int i = 0; i < 20; ++i) {
    Queue& own = queues.emplace_back(host, host.allocator());
    blocks.push_back(static_cast<char*>(own.allocate(4096, all_kinds[i % 4])));
  }
  Queue shared{host};
  {
    Queue inner{host, std::make_shared<BumpAllocator>(blocks[0] + 1024)};
    void* nested = inner.allocate(256);
    EXPECT_TRUE(owner_of(blocks[0] + 2048).has_value());
    shared.deallocate(nested);
  }
  for (int i = 0; i < 20; ++i) {
    EXPECT_EQ(owner_of(blocks[i] + 4095).value().kind, all_kinds[i % 4]);
    shared.deallocate(blocks[i]);
    EXPECT_FALSE(owner_of(blocks[i]).has_value());
  }
}

}  // namespace
}  // namespace shoal::test
