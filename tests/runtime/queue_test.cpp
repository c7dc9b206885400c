// A queue's order, its asynchrony, its independence of others, and its lifetime.

#include "runtime/harness.hpp"

#include <deque>
#include <thread>

namespace shoal::test {
namespace {

static_assert(!std::is_copy_constructible_v<Queue> && std::is_nothrow_move_assignable_v<Queue>);

constexpr int never_blocking = 256;
constexpr int most_pending = 512;

// Races with the device on purpose, since any way to ask Shoal could also prompt it.
[[gnu::no_sanitize_thread, gnu::noinline]] double peek(const volatile double* x) { return *x; }

using Queues = TwoQueues;

TEST_F(Queues, RunOnTheirDeviceOrTheBest) {
  EXPECT_TRUE(Queue{}.device() == Device::best());
  for (const Device& peer : peers()) {
    EXPECT_TRUE(Queue{peer}.device() == peer);
  }
}

TEST_F(Queues, RunEveryKindOfWorkInOrder) {
  Buffer<double> x{queue, 1};
  Buffer<double> shared{queue, 1, MemoryKind::pinned};
  queue.fill(x.data(), 1, 0);
  double expected = 0;
  for (int i = 0; i < 400; ++i) {
    scale(queue, -1, x.data(), 1);
    queue.copy(x.data(), shared.data(), 1);
    queue.call([value = shared.data(), i] { *value += i; });
    queue.copy(shared.data(), x.data(), 1);
    expected = i - expected;
  }
  EXPECT_EQ(download(queue, x), Doubles{expected});
}

TEST_F(Queues, StartAHostFunctionWithoutASync) {
  for (int i = 0; i < 200; ++i) {
    const Gate ran;
    filled(queue, 10, 1);
    queue.call([ran] { ran.open(); });
    ASSERT_TRUE(ran.wait());
  }
}

TEST_F(Queues, StartWorkOfAnySizeWithoutASync) {
  if (!shares_host_memory(device)) {
    GTEST_SKIP() << "the host cannot watch this device";
  }
  for (const Index count : {1, 1 << 20, 1}) {
    Doubles x(count);
    queue.fill(x.data(), count, 2);
    EXPECT_TRUE(eventually([&] { return peek(&x.back()) == 2; }));
    scale(queue, 3, x.data(), count);
    EXPECT_TRUE(eventually([&] { return peek(&x.back()) == 6; }));
    queue.sync();
  }
}

TEST_F(Queues, DoNotBlockAnyCallWhileFewerThan256ArePending) {
  Buffer<double> x = filled(queue, 4, 1);
  Buffer<double> y = filled(queue, 4, 1);
  Doubles pageable(4);
  const Plan long_plan = queue.plan([&] {
    for (int i = 0; i < 20; ++i) {
      queue.fill(x.data(), 4, 1);
    }
  });
  const std::vector<Action> kinds{
      [&] { queue.fill(x.data(), 4, 1); },
      [&] { queue.copy(x.data(), y.data(), 4); },
      [&] { queue.copy(pageable.data(), y.data(), 4); },
      [&] { queue.copy(x.data(), pageable.data(), 4); },
      [&] { scale(queue, -1, x.data(), 4); },
      [&] { queue.call([] {}); },
      [&] { static_cast<void>(queue.record()); },
      [&] { queue.wait(other.record()); },
      [&] { queue.run(long_plan); },
      [&, forked = false]() mutable { (forked = !forked) ? queue.fork(8) : queue.join(); },
  };
  for (const Action& submit : kinds) {
    queue.sync();
    const Hold hold{queue};
    for (int pending = 1; pending < never_blocking; ++pending) {
      submit();
    }
  }
  queue.sync();
}

class Producer : public TwoQueues {
 protected:
  /// Expects that `submit`, called without end on a held queue, stops short.
  void expect_held_back(const Action& submit) {
    const Gate far_enough;
    const Gate too_far;
    const Hold hold{queue};
    const std::jthread producer{[&] {
      for (int pending = 1; pending < 3 * most_pending; ++pending) {
        submit();
        if (pending == never_blocking - 1) {
          far_enough.open();
        } else if (pending == most_pending + 1) {
          too_far.open();
        }
      }
      queue.sync();
    }};
    EXPECT_TRUE(far_enough.wait());
    EXPECT_FALSE(too_far.opens_soon());
    hold.release();
  }
};

TEST_F(Producer, IsHeldBackWhateverItSubmits) {
  Buffer<double> x = filled(queue, 1, 1);
  const Plan plan = queue.plan([&] { scale(queue, -1, x.data(), 1); });
  expect_held_back([&] { queue.call([] {}); });
  expect_held_back([&] { queue.fill(x.data(), 1, 1); });
  expect_held_back([&] { scale(queue, -1, x.data(), 1); });
  expect_held_back([&] { queue.run(plan); });
}

TEST_F(Producer, ThatNeverWaitsStillMakesProgress) {
  Buffer<double> x = filled(queue, 1, 1);
  for (int i = 0; i < 10 * most_pending + 1; ++i) {
    scale(queue, -1, x.data(), 1);
  }
  EXPECT_EQ(download(queue, x), Doubles{-1});
}

TEST_F(Producer, GoesOnWhenTheWorkAheadFails) {
  queue.call(failing());
  for (int i = 0; i < 3 * most_pending; ++i) {
    queue.call(trace.note(i));
  }
  EXPECT_EQ(planted_in([&] { queue.sync(); }), 1);
  EXPECT_EQ(trace.steps(), Ints{});
}

TEST_F(Queues, ThatAreBlockedHoldUpNoOther) {
  const int count = 2 * device.info().threads.value_or(1) + 8;
  std::deque<Queue> blocked;
  std::deque<Hold> holds;
  for (int i = 0; i < count; ++i) {
    ASSERT_TRUE(holds.emplace_back(blocked.emplace_back(device)).reached());
  }
  queue.call(trace.note(1));
  EXPECT_TRUE(multiplies_in_parallel(queue));
  EXPECT_EQ(trace.steps(), Ints{1});
}

TEST_F(Queues, ThatWaitForEventsHoldUpNoOther) {
  std::deque<Queue> waiting;
  const Hold hold{other};
  const Event event = other.record();
  for (int i = 0; i < 2 * device.info().threads.value_or(1) + 8; ++i) {
    waiting.emplace_back(device).wait(event);
    filled(waiting.back(), 10, 1);
  }
  EXPECT_TRUE(multiplies_in_parallel(queue));
}

using HostFunctions = TwoQueues;

TEST_F(HostFunctions, NeverRunOnAThreadThatWaits) {
  const auto elsewhere = [caller = std::this_thread::get_id()] {
    EXPECT_NE(std::this_thread::get_id(), caller);
  };
  for (int i = 0; i < 100; ++i) {
    other.call(elsewhere);
    queue.wait(other.record());
    queue.call(elsewhere);
    i % 2 == 0 ? queue.sync() : queue.record().sync();
  }
}

TEST_F(HostFunctions, MayBeMoveOnlyAndAreGoneAfterASync) {
  const auto token = std::make_shared<int>(0);
  for (int i = 1; i <= 100; ++i) {
    queue.call([owned = std::make_unique<std::shared_ptr<int>>(token)] { ++**owned; });
    queue.sync();
    ASSERT_EQ(*token, i);
    ASSERT_EQ(token.use_count(), 1);
  }
}

TEST_F(HostFunctions, MayUseAndWaitForOtherQueues) {
  queue.call([&] {
    EXPECT_TRUE(multiplies_in_parallel(other));
    Queue own{device};
    own.call(trace.note(1));
  });
  queue.sync();
  EXPECT_EQ(trace.steps(), Ints{1});
}

TEST_F(HostFunctions, AreRefusedTheirOwnQueue) {
  Buffer<double> x = filled(queue, 1, 1);
  const std::vector<Action> misuses{
      [&] { queue.sync(); },
      [&] { device.sync(); },
      [&] { queue.call([] {}); },
      [&] { queue.fill(x.data(), 1, 2); },
      [&] { scale(queue, 2, x.data(), 1); },
      [&] { static_cast<void>(queue.record()); },
      [&] { queue.fork(2); },
  };
  for (const Action& misuse : misuses) {
    queue.call(misuse);
    EXPECT_TRUE(refused([&] { queue.sync(); }, {"host function"})) << &misuse - misuses.data();
  }
  EXPECT_EQ(download(queue, x), Doubles{1});
}

using QueueLifetime = TwoQueues;

TEST_F(QueueLifetime, TheDestructorWaitsForEveryLane) {
  Buffer<double> x{queue, 1, MemoryKind::pinned};
  const Gate destroyed;
  {
    Queue brief{device};
    brief.fork(2);
    brief.revolve();
    brief.call([destroyed] { EXPECT_FALSE(destroyed.opens_soon()); });
    brief.fill(x.data(), 1, 7);
    brief.revolve();
  }
  destroyed.open();
  EXPECT_EQ(*x.data(), 7);
}

TEST_F(QueueLifetime, AMoveTakesPendingWorkAlongWithoutWaiting) {
  const Hold hold{queue};
  Buffer<double> x = filled(queue, 1, 7);
  Queue moved{std::move(queue)};
  scale(moved, 2, x.data(), 1);
  hold.release();
  EXPECT_EQ(download(moved, x), Doubles{14});
}

TEST_F(QueueLifetime, AssignmentWaitsForTheWorkThatItReplaces) {
  const Gate assigned;
  queue.call([assigned] { EXPECT_FALSE(assigned.opens_soon()); });
  queue.call(trace.note(1));
  queue = std::move(other);
  assigned.open();
  EXPECT_EQ(trace.steps(), Ints{1});
  EXPECT_TRUE(multiplies(queue));
}

TEST_F(QueueLifetime, AssignmentToItselfChangesNothing) {
  Queue& same = queue;
  queue = std::move(same);
  EXPECT_TRUE(multiplies(queue));
}

TEST_F(QueueLifetime, AMovedFromQueueIsRefusedUntilItIsAssigned) {
  Buffer<double> x = filled(queue, 2, 1);
  other = std::move(queue);
  const std::vector<Action> uses{
      [&] { static_cast<void>(queue.device()); },
      [&] { queue.sync(); },
      [&] { queue.copy(x.data(), x.data() + 1, 1); },
      [&] { queue.fill(x.data(), 1, 2); },
      [&] { queue.call([] {}); },
      [&] { static_cast<void>(queue.record()); },
      [&] { queue.wait(Event{}); },
      [&] { queue.fork(2); },
      [&] { queue.revolve(); },
      [&] { queue.join(); },
      [&] { const Buffer<double> y{queue, 1}; },
      [&] { static_cast<void>(queue.allocate(1)); },
      [&] { static_cast<void>(queue.workspace<int>(1)); },
      [&] { static_cast<void>(queue.plan([] {})); },
      [&] { queue.run(Plan{}); },
      [&] { scale(queue, 2, x.data(), 1); },
  };
  for (const Action& use : uses) {
    EXPECT_TRUE(refused(use, {"moved"})) << &use - uses.data();
  }
  queue = Queue{device};
  EXPECT_TRUE(multiplies(queue));
}

TEST_F(QueueLifetime, ADeviceWithoutStreamsAdoptsNone) {
  int stream = 0;
  for (const char* name : {"cpu", "reference", "sim"}) {
    EXPECT_TRUE(throws<Unsupported>([&] { Queue::adopt(Device::open(name), &stream); }, {name}));
  }
}

TEST_F(QueueLifetime, AModeOutOfRangeIsRefused) {
  EXPECT_TRUE(refused([&] { const Queue odd{device, static_cast<Mode>(7)}; }));
}

}  // namespace
}  // namespace shoal::test
