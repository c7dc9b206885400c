// Buffers and raw memory of every kind, the order of their release, and the pools behind them.

#include "runtime/harness.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>

namespace shoal::test {
namespace {

constexpr Index elements = 1000;
constexpr Index mib = Index{1} << 20;
constexpr Index largest = std::numeric_limits<Index>::max();

static_assert(!std::is_copy_constructible_v<Buffer<int>>);
static_assert(std::is_nothrow_move_constructible_v<Buffer<int>>);

class Memory : public TwoQueues, public testing::WithParamInterface<MemoryKind> {
 protected:
  void SetUp() override {
    pool.trim();
    before = pool.stats();
  }
  void TearDown() override { pool.set_limit(std::nullopt); }

  [[nodiscard]] Index in_use() const { return pool.stats().in_use - before.in_use; }
  [[nodiscard]] Index reserved() const { return pool.stats().reserved - before.reserved; }

  /// Takes whatever blocks of elements doubles the pool will give `taker`, and overwrites them.
  void overwrite_free_blocks(Queue& taker) const {
    std::array<Buffer<double>, 8> taken;
    for (Buffer<double>& buffer : taken) {
      buffer = filled(taker, elements, -1, kind);
    }
    taker.record().sync();
  }

  /// A buffer that holds elements sevens by the time it is returned.
  Buffer<double> sevens(Queue& owner) const {
    Buffer<double> buffer = filled(owner, elements, 7, kind);
    owner.sync();
    return buffer;
  }

  /// Holds a copy of the sevens back on the current lane, where it must still find them after
  /// `release` has let them go.
  void expect_a_held_copy_to_survive(const double* source, const Action& release) {
    const Hold hold{queue};
    queue.copy(source, result.data(), elements);
    release();
    hold.release();
    queue.sync();
    EXPECT_EQ(result, Doubles(elements, 7));
  }

  MemoryKind kind = GetParam();
  Pool pool = device.pool(kind);
  PoolStats before;
  Doubles result = Doubles(elements);
};

INSTANTIATE_TEST_SUITE_P(Kinds, Memory, testing::ValuesIn(all_kinds),
                         [](const auto& given) { return to_string(given.param); });

TEST_P(Memory, BuffersAreAlignedAndDisjoint) {
  std::vector<Buffer<unsigned char>> buffers;
  for (const Index size : {1, 255, 256, 257, 1032, 4095, 4097, 65537, (1 << 21) + 1}) {
    for (int twice = 0; twice < 2; ++twice) {
      Buffer<unsigned char>& buffer = buffers.emplace_back(queue, size, kind);
      EXPECT_EQ(buffer.size(), size);
      EXPECT_EQ(buffer.kind(), kind);
      EXPECT_EQ(buffer.span().data(), buffer.data());
      EXPECT_EQ(std::ssize(buffer.span()), size);
      EXPECT_EQ(reinterpret_cast<std::uintptr_t>(buffer.data()) % 256, 0U);
      queue.fill(buffer.data(), size, buffers.size());
    }
  }
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    const auto bytes = download(queue, buffers[i]);
    EXPECT_EQ(std::count(bytes.begin(), bytes.end(), i + 1), buffers[i].size());
  }
}

TEST_P(Memory, NothingIsNull) {
  const Buffer<double> empty{queue, 0, kind};
  EXPECT_TRUE(empty.empty());
  EXPECT_EQ(empty.data(), nullptr);
  EXPECT_EQ(queue.allocate(0, kind), nullptr);
  queue.deallocate(nullptr);
  EXPECT_EQ(in_use(), 0);
}

TEST_P(Memory, AMoveHandsItOverAndReleasesWhatWasThere) {
  Buffer<double> from = filled(queue, elements, 7, kind);
  const Index one = in_use();
  Buffer<double> to = filled(queue, 100 * elements, 1, kind);
  to = std::move(from);
  EXPECT_TRUE(from.empty());  // NOLINT(bugprone-use-after-move)
  EXPECT_EQ(download(queue, to), Doubles(elements, 7));
  EXPECT_EQ(in_use(), one);
}

TEST_P(Memory, ASizeThatCannotBeIsRefused) {
  EXPECT_TRUE(refused([&] { const Buffer<double> x{queue, -3, kind}; }, {"-3"}));
  EXPECT_TRUE(refused([&] { const Buffer<double> x{queue, SIZE_MAX, kind}; }));
  EXPECT_TRUE(refused([&] { static_cast<void>(queue.allocate(-3, kind)); }, {"-3"}));
  // In bytes, this count wraps around to 8.
  EXPECT_TRUE(throws<Error>([&] { const Buffer<double> x{queue, (Index{1} << 61) + 1, kind}; }));
}

TEST_P(Memory, RunningOutLeavesAllWorking) {
  for (const Index bytes : {Index{1} << 56, largest - 255, largest}) {
    EXPECT_TRUE(throws<OutOfMemory>([&] { const Buffer<char> x{queue, bytes, kind}; })) << bytes;
  }
  EXPECT_EQ(in_use(), 0);
  EXPECT_EQ(reserved(), 0);
  EXPECT_TRUE(multiplies(queue));
}

TEST_P(Memory, DeallocateRefusesWhatWasNotHandedOut) {
  auto* raw = static_cast<char*>(queue.allocate(1024, kind));
  char local = 0;
  EXPECT_TRUE(refused([&] { queue.deallocate(&local); }));
  EXPECT_TRUE(refused([&] { queue.deallocate(raw + 256); }));
  Queue elsewhere{Device::open(device.id() == DeviceId::sim(1) ? "sim:0" : "sim:1")};
  EXPECT_TRUE(refused([&] { elsewhere.deallocate(raw); }));

  const Hold hold{queue};
  queue.deallocate(raw);
  const Action again = [&] { queue.deallocate(raw); };
  EXPECT_TRUE(device.id().type == DeviceType::sim ? throws<Hazard>(again) : refused(again));
}

TEST_P(Memory, ABufferIsReleasedAfterTheWorkOnItsQueue) {
  Buffer<double> x = sevens(queue);
  expect_a_held_copy_to_survive(x.data(), [&] {
    x = {};
    overwrite_free_blocks(other);
    pool.trim();
  });
  EXPECT_EQ(in_use(), 0);
}

TEST_P(Memory, ABufferIsReleasedAfterTheWorkOnEveryLane) {
  Buffer<double> x = sevens(queue);
  queue.fork(3);
  queue.revolve();
  expect_a_held_copy_to_survive(x.data(), [&] {
    queue.revolve();
    x = {};
    overwrite_free_blocks(queue);
    queue.revolve();
    overwrite_free_blocks(queue);
    overwrite_free_blocks(other);
  });
}

TEST_P(Memory, ABufferIsReleasedAfterLanesThatWereJoined) {
  Buffer<double> x = sevens(queue);
  queue.fork(2);
  queue.revolve();
  expect_a_held_copy_to_survive(x.data(), [&] {
    queue.join();
    x = {};
    overwrite_free_blocks(other);
  });
}

TEST_P(Memory, RawMemoryIsReleasedAfterTheWorkOnTheQueueThatFreesIt) {
  auto* x = static_cast<double*>(other.allocate(elements * sizeof(double), kind));
  other.fill(x, elements, 7);
  other.sync();
  expect_a_held_copy_to_survive(x, [&] {
    queue.deallocate(x);
    overwrite_free_blocks(other);
  });
}

TEST_P(Memory, ABufferMayBeDestroyedOnAnotherThread) {
  Buffer<double> x = sevens(queue);
  expect_a_held_copy_to_survive(x.data(), [&] {
    on_threads(1, [&](int) {
      x = {};
      overwrite_free_blocks(other);
    });
  });
}

TEST_P(Memory, ABufferMayBeOwnedByAHostFunctionOnItsQueue) {
  queue.call([x = filled(queue, elements, 7, kind)] {});
  queue.call([x = filled(queue, elements, 7, kind)]() mutable { x = {}; });
  queue.sync();
  queue.sync();  // the releases were queued while the first one waited
  EXPECT_EQ(in_use(), 0);
}

TEST_P(Memory, ABufferMayOutliveItsQueue) {
  Buffer<double> x;
  {
    Queue brief{device};
    x = filled(brief, elements, 7, kind);
  }
  overwrite_free_blocks(other);
  EXPECT_EQ(download(queue, x), Doubles(elements, 7));
  x = {};
  EXPECT_EQ(in_use(), 0);
}

TEST_P(Memory, DestroyingBuffersNeverBlocks) {
  std::vector<Buffer<double>> buffers(3000);
  for (Buffer<double>& buffer : buffers) {
    buffer = {queue, 1, kind};
  }
  const Hold hold{queue};
  buffers.clear();
  hold.release();
  queue.sync();
  EXPECT_EQ(in_use(), 0);
}

TEST_P(Memory, AReleaseIsNotSkippedBehindAFailure) {
  queue.call(failing());
  filled(queue, elements, 7, kind);
  EXPECT_EQ(planted_in([&] { queue.sync(); }), 1);
  EXPECT_EQ(in_use(), 0);
}

TEST_P(Memory, ThePoolCountsWhatItHandsOutAndKeeps) {
  {
    const Buffer<char> x{queue, 3 * mib, kind};
    EXPECT_GE(in_use(), 3 * mib);
    EXPECT_GE(reserved(), in_use());
    EXPECT_GT(pool.stats().upstream_calls, before.upstream_calls);
    pool.trim();
    EXPECT_GE(reserved(), 3 * mib);
  }
  queue.sync();
  EXPECT_EQ(in_use(), 0);
  EXPECT_GE(reserved(), 3 * mib);
  EXPECT_GE(pool.stats().peak, 3 * mib);
  pool.trim();
  EXPECT_EQ(reserved(), 0);
}

TEST_P(Memory, ThePoolGoesUpstreamOnlyInTheFirstRound) {
  const auto round = [&](Queue& user) {
    {
      const Buffer<double> a = filled(user, 129, 1, kind);
      const Buffer<double> b = filled(user, 129, 2, kind);
    }
    user.sync();
  };
  round(queue);
  const Index calls = pool.stats().upstream_calls;
  for (int i = 0; i < 100; ++i) {
    round(i % 2 == 0 ? queue : other);
  }
  EXPECT_EQ(pool.stats().upstream_calls, calls);
}

TEST_P(Memory, ThePoolKeepsToItsLimitUntilItIsLifted) {
  pool.set_limit(before.reserved + 4 * mib);
  EXPECT_EQ(pool.limit(), before.reserved + 4 * mib);
  const Buffer<char> first{queue, 4 * mib, kind};
  EXPECT_TRUE(throws<OutOfMemory>([&] { const Buffer<char> second{queue, mib, kind}; }));
  EXPECT_TRUE(refused([&] { pool.set_limit(-1); }));
  pool.set_limit(std::nullopt);
  EXPECT_EQ(pool.limit(), std::nullopt);
  EXPECT_NO_THROW((Buffer<char>{queue, mib, kind}));
}

TEST_P(Memory, ThePoolTakesBackWhatOtherQueuesFreedBeforeItFails) {
  pool.set_limit(before.reserved + 8 * mib);
  {
    Queue brief{device};
    const Buffer<double> a = filled(brief, mib / 2, 1, kind);
    const Buffer<double> b = filled(other, mib / 2, 1, kind);
  }
  EXPECT_NO_THROW((Buffer<char>{queue, 8 * mib, kind}));
}

TEST_P(Memory, LoweringTheLimitSparesMemoryInUse) {
  const Buffer<double> x = filled(queue, elements, 7, kind);
  pool.set_limit(0);
  pool.trim();
  pool.set_limit(std::nullopt);
  overwrite_free_blocks(other);
  EXPECT_EQ(download(queue, x), Doubles(elements, 7));
}

using MemoryKinds = TwoQueues;

TEST_F(MemoryKinds, ADeviceTemporaryIsReusedAtOnce) {
  Doubles results(50);
  const Hold hold{queue};
  filled(queue, elements, 0);
  const Index calls = device.pool().stats().upstream_calls;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Buffer<double> temporary = filled(queue, elements, static_cast<double>(i));
    queue.copy(temporary.data(), &results[i], 1);
  }
  EXPECT_EQ(device.pool().stats().upstream_calls, calls);
  hold.release();
  queue.sync();
  for (std::size_t i = 0; i < results.size(); ++i) {
    EXPECT_EQ(results[i], static_cast<double>(i));
  }
}

TEST_F(MemoryKinds, AllButDeviceMemoryMayBeTouchedAtOnce) {
  for (const MemoryKind kind : std::span{all_kinds}.subspan(1)) {
    const Hold hold{queue};
    filled(queue, elements, -1, kind);  // released with its fill pending, so not to be handed out
    Buffer<double> x{queue, elements, kind};
    std::fill_n(x.data(), elements, 7);
    scale(other, 2, x.data(), elements);
    other.sync();
    hold.release();
    queue.sync();
    EXPECT_EQ(Doubles(x.data(), x.data() + elements), Doubles(elements, 14));
  }
}

TEST_F(MemoryKinds, OneOutOfRangeIsRefused) {
  const auto kind = static_cast<MemoryKind>(99);
  EXPECT_TRUE(refused([&] { const Buffer<double> x{queue, 1, kind}; }));
  EXPECT_TRUE(refused([&] { static_cast<void>(device.pool(kind)); }));
}

}  // namespace
}  // namespace shoal::test
