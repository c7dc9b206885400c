// copy and fill.

#include "runtime/harness.hpp"

#include <algorithm>
#include <complex>
#include <numeric>

namespace shoal::test {
namespace {

using Copy = TwoQueues;

Ints counting(Index count) {
  Ints values(static_cast<std::size_t>(count));
  std::iota(values.begin(), values.end(), 1);
  return values;
}

TEST_F(Copy, GoesBetweenAnyKindsOnAnyDevices) {
  const Ints values = counting(300);
  for (const Device& source : peers()) {
    for (const Device& target : peers()) {
      Queue on_source{source};
      Queue on_target{target};
      for (const MemoryKind from_kind : all_kinds) {
        for (const MemoryKind to_kind : all_kinds) {
          Buffer<int> from{on_source, values.size(), from_kind};
          Buffer<int> to{on_target, values.size(), to_kind};
          on_source.copy(values.data(), from.data(), from.size());
          on_target.fill(to.data(), to.size(), 0);
          queue.wait(on_source.record());
          queue.wait(on_target.record());
          queue.copy(from.data(), to.data(), to.size());
          ASSERT_EQ(download(queue, to), values) << source.id() << " to " << target.id();
        }
      }
    }
  }
}

TEST_F(Copy, GoesBetweenPageableMemoryInQueueOrder) {
  const Ints from = counting(5);
  Ints to(5);
  queue.call([&] { std::fill(to.begin(), to.end(), -1); });
  queue.copy(from.data(), to.data(), 4);
  queue.sync();
  EXPECT_EQ(to, (Ints{1, 2, 3, 4, -1}));
}

// The largest size is one that a device would share out among threads.
TEST_F(Copy, TouchesOnlyItsRangeAtAnySizeAndOffset) {
  for (const Index size : {1, 3, 63, 4097, (1 << 22) + 5}) {
    std::vector<char> expected(static_cast<std::size_t>(size) + 4);
    for (Index i = 0; i < size; ++i) {
      expected[3 + i] = static_cast<char>(1 + i % 101);
    }
    Buffer<char> from{queue, size + 1};
    Buffer<char> to{queue, size + 4};
    queue.fill(to.data(), to.size(), 0);
    queue.copy(&expected[3], from.data() + 1, size);
    queue.copy(from.data() + 1, to.data() + 3, size);
    EXPECT_TRUE(download(queue, to) == expected) << size;
  }
}

TEST_F(Copy, CountsBytesBetweenUntypedPointers) {
  const Ints from = counting(3);
  Ints to(3);
  void* raw = queue.allocate(3 * sizeof(int));
  queue.copy(static_cast<const void*>(from.data()), raw, 3 * sizeof(int));
  queue.copy(raw, static_cast<void*>(to.data()), 2 * sizeof(int));
  queue.deallocate(raw);
  queue.sync();
  EXPECT_EQ(to, (Ints{1, 2, 0}));
}

TEST_F(Copy, OfNothingMayHaveAnyPointers) {
  int* const null = nullptr;
  int value = 7;
  queue.copy(null, null, 0);
  queue.copy(&value, &value, 0);
  queue.fill(null, 0, 1);
  queue.sync();
  EXPECT_EQ(value, 7);
}

TEST_F(Copy, RefusesOverlapButNotNeighbours) {
  const Ints values = counting(6);
  Buffer<int> x{queue, 6};
  queue.copy(values.data(), x.data(), 6);
  EXPECT_TRUE(refused([&] { queue.copy(x.data(), x.data(), 1); }, {"copy", "overlap"}));
  EXPECT_TRUE(refused([&] { queue.copy(x.data(), x.data() + 2, 3); }, {"overlap"}));
  EXPECT_TRUE(refused([&] { queue.copy(x.data() + 2, x.data(), 3); }, {"overlap"}));
  queue.copy(x.data(), x.data() + 2, 2);
  queue.copy(x.data() + 4, x.data() + 3, 1);
  EXPECT_EQ(download(queue, x), (Ints{1, 2, 1, 5, 5, 6}));
}

TEST_F(Copy, RefusesNullAndImpossibleCounts) {
  const Buffer<double> from = filled(queue, 4, 1);
  Buffer<double> to = filled(queue, 4, 2);
  double* const null = nullptr;
  EXPECT_TRUE(refused([&] { queue.copy(null, to.data(), 4); }, {"copy", "null"}));
  EXPECT_TRUE(refused([&] { queue.copy(from.data(), null, 4); }, {"copy", "null"}));
  EXPECT_TRUE(refused([&] { queue.copy(from.data(), to.data(), -4); }, {"copy", "-4"}));
  EXPECT_TRUE(refused([&] { queue.copy(from.data(), to.data(), (Index{1} << 61) + 1); }));
  EXPECT_EQ(download(queue, to), Doubles(4, 2));
}

class Fill : public TwoQueues {
 protected:
  template <class T>
  void expect_exact(const T& value) {
    for (const MemoryKind kind : all_kinds) {
      for (const Index count : {1, 2, 7, 1025, (1 << 20) / int{sizeof(T)} + 3}) {
        Buffer<T> x{queue, count + 2, kind};
        queue.fill(x.data(), x.size(), T{});
        queue.fill(x.data() + 1, count, value);
        std::vector<T> expected(static_cast<std::size_t>(count) + 2, value);
        expected.front() = expected.back() = T{};
        EXPECT_TRUE(download(queue, x) == expected) << count << " of " << sizeof(T) << " bytes";
      }
    }
  }
};

TEST_F(Fill, RepeatsAnElementOfAnySize) {
  std::array<int, 75> large{};
  std::iota(large.begin(), large.end(), 1);
  expect_exact('x');
  expect_exact(std::array<char, 3>{1, 2, 3});
  expect_exact(1.5F);
  expect_exact(std::complex<double>{1, -2});
  expect_exact(large);
}

TEST_F(Fill, KeepsTheSignOfZero) {
  EXPECT_TRUE(std::signbit(download(queue, filled(queue, 9, -0.0))[8]));
}

TEST_F(Fill, TakesItsValueBeforeItReturns) {
  using Wide = std::array<double, 40>;
  Buffer<Wide> x{queue, 2};
  const Hold hold{queue};
  auto value = std::make_unique<Wide>();
  value->fill(7);
  queue.fill(x.data(), 2, *value);
  value->fill(-1);
  value.reset();
  hold.release();
  EXPECT_EQ(download(queue, x)[1][39], 7);
}

TEST_F(Fill, ReachesPageableMemoryOnAHostDevice) {
  if (!shares_host_memory(device)) {
    GTEST_SKIP() << "the device has memory of its own";
  }
  Doubles x(3);
  queue.fill(x.data(), 3, 2);
  scale(queue, 3, x.data(), 3);
  queue.sync();
  EXPECT_EQ(x, Doubles(3, 6));
}

TEST_F(Fill, RefusesNullAndImpossibleCounts) {
  Buffer<double> x = filled(queue, 4, 2);
  EXPECT_TRUE(refused([&] { queue.fill<double>(nullptr, 4, 1); }, {"fill", "null"}));
  EXPECT_TRUE(refused([&] { queue.fill(x.data(), -4, 1); }, {"fill", "-4"}));
  EXPECT_TRUE(refused([&] { queue.fill(x.data(), (Index{1} << 61) + 1, 1); }));
  EXPECT_EQ(download(queue, x), Doubles(4, 2));
}

}  // namespace
}  // namespace shoal::test
