// A process that forks after it has used Shoal. The child has none of the parent's threads.

#include "runtime/harness.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <thread>

namespace shoal::test {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr bool sanitized = true;
#else
constexpr bool sanitized = false;
#endif

/// Expects that `queue` computes, small and large, and runs host functions on every lane.
void expect_working(Queue& queue) {
  const Trace trace;
  queue.fork(2);
  queue.call(trace.note(1));
  queue.revolve();
  queue.call(trace.note(1));
  queue.join();
  EXPECT_TRUE(multiplies(queue));
  EXPECT_TRUE(multiplies_in_parallel(queue));
  EXPECT_EQ(trace.steps(), (Ints{1, 1}));
}

void expect_a_new_queue_works() {
  Queue queue;
  expect_working(queue);
}

class AfterFork : public TwoQueues {
 protected:
  void SetUp() override { expect_working(queue); }
};

TEST_F(AfterFork, NewQueuesWorkInEitherModeAndTheParentGoesOn) {
  in_child([&] {
    expect_a_new_queue_works();
    Queue now{device, Mode::immediate};
    expect_working(now);
  });
  expect_working(queue);
}

TEST_F(AfterFork, WorkStartsWithoutASync) {
  in_child([&] {
    const Gate ran;
    filled(queue, 1 << 20, 1);
    queue.call([ran] { ran.open(); });
    EXPECT_TRUE(ran.wait());
  });
}

TEST_F(AfterFork, IdleQueuesWorkAndCanBeDestroyed) {
  other.call([] {});
  other.sync();
  in_child([&] {
    expect_working(queue);
    queue = Queue{device};
    other = Queue{device};
  });
}

TEST_F(AfterFork, AGrandchildWorksToo) {
  in_child([&] {
    in_child([&] { expect_working(queue); });
    expect_working(queue);
    in_child([&] { expect_working(queue); });
  });
}

TEST_F(AfterFork, BuffersAndPlansAreTheChildsOwnCopies) {
  for (const MemoryKind kind : all_kinds) {
    Buffer<double> x = filled(queue, 100, 7, kind);
    const Plan plan = queue.plan([&] { scale(queue, 2, x.data(), 100); });
    queue.sync();
    in_child([&] {
      queue.run(plan);
      EXPECT_EQ(download(queue, x), Doubles(100, 14));
      x = {};
      EXPECT_EQ(download(queue, filled(queue, 100, -1, kind)), Doubles(100, -1));
      device.pool(kind).trim();
    });
    EXPECT_EQ(download(queue, x), Doubles(100, 7));
  }
}

/// The parent has a lane that is blocked, with work behind it, and a queue that waits for that.
class AfterForkWithWorkPending : public AfterFork {
 protected:
  void SetUp() override {
    AfterFork::SetUp();
    queue.fork(2);
    queue.revolve();
    hold = std::make_unique<Hold>(queue);
    queue.call(trace.note(1));
    filled(queue, 100, 1);
    event = queue.record();
    other.wait(event);
    other.call(trace.note(2));
    queue.join();
    ASSERT_TRUE(hold->reached());
  }

  void TearDown() override {
    hold->release();
    queue.sync();
    other.sync();
    EXPECT_EQ(trace.steps(), (Ints{1, 2}));
  }

  std::unique_ptr<Hold> hold;
  Event event;
};

TEST_F(AfterForkWithWorkPending, AQueueThrowsOnceRunsNoneOfItAndThenWorks) {
  in_child([&] {
    for (Queue* inherited : {&other, &queue}) {
      EXPECT_TRUE(throws<Error>([&] { inherited->sync(); }, {"fork"}));
      expect_working(*inherited);
    }
    EXPECT_EQ(trace.steps(), Ints{});
  });
}

TEST_F(AfterForkWithWorkPending, AnEventIsReadyAndThrows) {
  in_child([&] {
    EXPECT_TRUE(eventually([&] { return event.ready(); }));
    EXPECT_TRUE(throws<Error>([&] { event.sync(); }, {"fork"}));
    Queue waiter{device};
    waiter.wait(event);
    EXPECT_TRUE(throws<Error>([&] { waiter.sync(); }, {"fork"}));
  });
}

TEST_F(AfterForkWithWorkPending, NothingElseWaitsForIt) {
  in_child([&] {
    expect_a_new_queue_works();
    device.sync();
    device.pool().trim();
    for (int i = 0; i < 2000; ++i) {
      other.call([] {});
    }
    other = Queue{device};
    queue = Queue{device};
  });
}

TEST_F(AfterForkWithWorkPending, MemoryReleasedBehindItIsFree) {
  in_child([&] {
    const Pool pool = device.pool();
    pool.trim();
    EXPECT_EQ(pool.stats().reserved, pool.stats().in_use);
  });
}

// No host function holds this work, so the fork may find it at any stage.
TEST_F(AfterFork, WorkInFlightIsEitherDoneOrReportedLost) {
  constexpr Index n = 1 << 18;
  for (int i = 0; i < 10; ++i) {
    Buffer<double> x = filled(queue, n, 1, MemoryKind::pinned);
    for (int step = 0; step < i; ++step) {
      scale(queue, 2, x.data(), n);
    }
    filled(queue, n, 1);
    const Event event = queue.record();
    in_child([&] {
      device.pool().set_limit(n * sizeof(double));
      filled(other, n / 2, 1);
      other.sync();
      if (!throws<Error>([&] { event.sync(); }, {"fork"})) {
        EXPECT_EQ(std::count(x.data(), x.data() + n, 1 << i), n);
      }
    });
    queue.sync();
  }
}

TEST_F(AfterFork, AskingAnEventDoesNotHideThatWorkWasLost) {
  const Gate forked;
  queue.run(on_any_device("pending", [forked] { EXPECT_TRUE(forked.wait()); }));
  const Event event = queue.record();
  for (const bool polls : {true, false}) {
    in_child([&] {
      EXPECT_TRUE(polls ? event.ready() : bool{throws<Error>([&] { event.sync(); }, {"fork"})});
      EXPECT_TRUE(throws<Error>([&] { queue.sync(); }, {"fork"}));
      expect_working(queue);
    });
  }
  forked.open();
  queue.sync();
}

TEST_F(AfterFork, AQueueThatHadFailedThrowsInTheChildUntilItWasSynced) {
  queue.run(on_any_device("fail", failing(5)));
  const Event event = queue.record();
  EXPECT_TRUE(eventually([&] { return event.ready(); }));
  in_child([&] { EXPECT_TRUE(throws<Error>([&] { queue.sync(); }, {"fork"})); });
  EXPECT_EQ(planted_in([&] { queue.sync(); }), 5);
  EXPECT_EQ(planted_in([&] { event.sync(); }), 5);
  in_child([&] { expect_working(queue); });
}

TEST_F(AfterFork, TheChildOfAHostFunctionWorks) {
  queue.call([] { in_child(expect_a_new_queue_works); });
  queue.sync();
}

TEST(AfterForkAtExit, TheChildDestroysAnInheritedStaticQueue) {
  if (sanitized) {
    GTEST_SKIP() << "the leak checker misses what only the parent's threads point to";
  }
  in_fresh_process([] {
    static Queue queue;
    expect_working(queue);
    in_child([] { std::exit(EXIT_SUCCESS); });
  });
}

TEST_F(AfterFork, NoLockIsLeftHeldByThreadsThatWereBusy) {
  if (sanitized) {
    GTEST_SKIP() << "the sanitizer's own allocator may be left locked";
  }
  std::atomic<bool> done = false;
  on_threads(4, [&](int thread) {
    if (thread == 0) {
      for (int i = 0; i < 30; ++i) {
        in_child([&] {
          expect_a_new_queue_works();
          device.sync();
        });
      }
      done = true;
    }
    while (!done) {
      Queue busy{Device::open(device.id())};
      busy.call([] {});
      multiplies(busy, 24, thread == 1 ? 200 : 1);
      device.pool().trim();
    }
  });
}

TEST_F(AfterFork, AnEventThatOtherThreadsSleptOnIsNoTrap) {
  for (int round = 0; round < 10; ++round) {
    const Hold hold{queue};
    Event event = queue.record();
    const std::jthread sleeper{[&event] { event.sync(); }};
    const std::jthread opener{[&] { std::ignore = Gate{}.opens_soon(), hold.release(); }};
    event.sync();
    in_child([&] {
      event = {};
      queue.sync();
    });
  }
}

}  // namespace
}  // namespace shoal::test
