// Events, lanes and each lane's workspace.

#include "runtime/harness.hpp"

#include <deque>
#include <set>

namespace shoal::test {
namespace {

using Events = TwoQueues;

TEST_F(Events, ADefaultOneIsComplete) {
  const Event event;
  EXPECT_TRUE(event.ready());
  event.sync();
  queue.wait(event);
  EXPECT_TRUE(multiplies(queue));
}

TEST_F(Events, CompleteAfterTheWorkBeforeThemAndNotTheWorkBehind) {
  const Hold before{queue};
  queue.call(trace.note(1));
  const Event event = queue.record();
  const Hold behind{queue};
  ASSERT_TRUE(before.reached());
  EXPECT_FALSE(event.ready());
  before.release();
  event.sync();
  EXPECT_TRUE(event.ready());
  EXPECT_EQ(trace.steps(), Ints{1});
}

TEST_F(Events, BecomeReadyWhenOnlyPolled) {
  const Buffer<double> x = filled(other, 1, 7);
  Buffer<double> y{queue, 1, MemoryKind::pinned};
  queue.wait(other.record());
  queue.copy(x.data(), y.data(), 1);
  const Event event = queue.record();
  ASSERT_TRUE(eventually([&] { return event.ready(); }));
  EXPECT_EQ(*y.data(), 7);
}

TEST_F(Events, OrderQueuesOnAnyTwoDevicesWithoutBlockingTheCaller) {
  for (const Device& peer : peers()) {
    for (const bool outward : {true, false}) {
      Queue remote{peer};
      Queue& first = outward ? queue : remote;
      Queue& second = outward ? remote : queue;
      Buffer<double> x = filled(first, 50, -1);
      Buffer<double> y{second, 50};
      const Gate second_ran;
      const Hold hold{first};
      first.fill(x.data(), 50, 7);
      second.wait(first.record());
      second.copy(x.data(), y.data(), 50);
      second.call([second_ran] { second_ran.open(); });
      EXPECT_FALSE(second_ran.opens_soon());
      hold.release();
      EXPECT_TRUE(second_ran.wait()) << "nobody waits, yet the work must start";
      EXPECT_EQ(download(second, y), Doubles(50, 7)) << peer.id();
    }
  }
}

TEST_F(Events, PassWorkBackAndForthFarBeyondWhatAQueueHolds) {
  Buffer<double> x = filled(queue, 1, 1);
  for (int i = 0; i < 1001; ++i) {
    Queue& from = i % 2 == 0 ? queue : other;
    Queue& to = i % 2 == 0 ? other : queue;
    to.wait(from.record());
    scale(to, -1, x.data(), 1);
  }
  EXPECT_EQ(download(other, x), Doubles{-1});
}

TEST_F(Events, ChainThroughThousandsOfQueues) {
  Buffer<double> x = filled(queue, 1, 1);
  std::deque<Queue> chain;
  const Hold hold{queue};
  Event last = queue.record();
#ifdef __SANITIZE_THREAD__
  constexpr int links = 301;  // its cost grows with the square of the threads
#else
  constexpr int links = 3001;
#endif
  for (int i = 0; i < links; ++i) {
    Queue& link = chain.emplace_back(device);
    link.wait(last);
    scale(link, -1, x.data(), 1);
    last = link.record();
  }
  hold.release();
  EXPECT_EQ(download(chain.back(), x), Doubles{-1});
}

TEST_F(Events, MayBeWaitedForByTheirOwnQueue) {
  queue.call(trace.note(1));
  queue.wait(queue.record());
  queue.call(trace.note(2));
  queue.sync();
  EXPECT_EQ(trace.steps(), (Ints{1, 2}));
}

TEST_F(Events, MayOutliveTheirQueue) {
  Event event;
  {
    Queue brief{device};
    brief.call(trace.note(1));
    event = brief.record();
  }
  EXPECT_TRUE(event.ready());
  event.sync();
  queue.wait(event);
  EXPECT_TRUE(multiplies(queue));
}

TEST_F(Events, WakeEveryThreadThatWaits) {
  const Hold hold{queue};
  const Buffer<double> x = filled(queue, 1, 7, MemoryKind::pinned);
  const Event event = queue.record();
  on_threads(9, [&](int i) {
    if (i == 0) {
      EXPECT_FALSE(Gate{}.opens_soon());  // lets the others fall asleep
      hold.release();
    }
    event.sync();
    EXPECT_EQ(*x.data(), 7);
  });
}

TEST_F(Events, OfAnotherQueueMayBeWaitedForInAHostFunction) {
  const Buffer<double> x = filled(other, 1, 7, MemoryKind::pinned);
  queue.call([&, foreign = other.record()] {
    foreign.sync();
    EXPECT_EQ(*x.data(), 7);
  });
  queue.sync();
}

TEST_F(Events, BehindAHostFunctionAreRefusedToIt) {
  Event behind;
  const Hold hold{queue};
  queue.call([&] { behind.sync(); });
  behind = queue.record();
  hold.release();
  EXPECT_TRUE(refused([&] { queue.sync(); }, {"host function"}));
}

using Lanes = TwoQueues;

TEST_F(Lanes, RunSideBySide) {
  constexpr int lanes = 6;
  const std::array<Gate, lanes> arrived;
  queue.fork(lanes);
  for (const Gate& own : arrived) {
    queue.call([&] {
      own.open();
      for (const Gate& gate : arrived) {
        EXPECT_TRUE(gate.wait());
      }
    });
    queue.revolve();
  }
  queue.sync();
}

TEST_F(Lanes, StartAfterTheWorkBeforeTheFork) {
  const Gate ran;
  const Hold hold{queue};
  queue.fork(3);
  for (int lane = 0; lane < 3; ++lane) {
    queue.call([ran] { ran.open(); });
    queue.revolve();
  }
  EXPECT_FALSE(ran.opens_soon());
  hold.release();
  EXPECT_TRUE(ran.wait());
}

TEST_F(Lanes, AreEachWaitedForByTheWorkAfterAJoin) {
  for (int held = 0; held < 3; ++held) {
    const Gate ran;
    queue.fork(3);
    for (int lane = 0; lane < held; ++lane) {
      queue.revolve();
    }
    const Hold hold{queue};
    queue.revolve();
    queue.join();
    queue.call([ran] { ran.open(); });
    EXPECT_FALSE(ran.opens_soon());
    hold.release();
    EXPECT_TRUE(ran.wait());
  }
}

TEST_F(Lanes, AreTakenInTurnAndRecordTheirOwnWork) {
  queue.fork(3);
  const Hold hold{queue};
  for (int step = 0; step < 6; ++step) {
    queue.call(trace.note(step));
    if (step % 3 != 0) {
      queue.record().sync();
    }
    queue.revolve();
  }
  hold.release();
  queue.sync();
  EXPECT_EQ(trace.steps(), (Ints{1, 2, 4, 5, 0, 3}));
}

TEST_F(Lanes, WaitForAnEventAlone) {
  const Hold hold{other};
  queue.fork(2);
  queue.wait(other.record());
  queue.call(trace.note(2));
  queue.revolve();
  queue.call(trace.note(1));
  queue.record().sync();
  hold.release();
  queue.sync();
  EXPECT_EQ(trace.steps(), (Ints{1, 2}));
}

TEST_F(Lanes, MayWaitForEachOther) {
  Buffer<double> x = filled(queue, 1, 1);
  queue.fork(3);
  for (int i = 0; i < 601; ++i) {
    scale(queue, -1, x.data(), 1);
    const Event event = queue.record();
    queue.revolve();
    queue.wait(event);
  }
  queue.join();
  EXPECT_EQ(download(queue, x), Doubles{-1});
}

TEST_F(Lanes, StayForkedThroughASyncThatWaitsForAll) {
  const Gate returned;
  queue.fork(2);
  queue.call([returned] { EXPECT_FALSE(returned.opens_soon()); });
  queue.call(trace.note(1));
  queue.revolve();
  queue.sync();
  returned.open();
  EXPECT_EQ(trace.steps(), Ints{1});
  EXPECT_TRUE(refused([&] { queue.fork(2); }));
}

TEST_F(Lanes, MayChangeInNumberFromForkToFork) {
  constexpr Index n = 40;
  Buffer<double> x = filled(queue, n, 1);
  for (const int lanes : {4, 1, 64, 2, 7}) {
    queue.fork(lanes);
    for (Index i = 0; i < n; ++i) {
      scale(queue, 2, x.data() + i, 1);
      queue.revolve();
    }
    queue.join();
  }
  EXPECT_EQ(download(queue, x), Doubles(n, 32));
}

TEST_F(Lanes, AreNeitherNarrowedInNumberNorPaidForUntilUsed) {
  queue.fork((Index{1} << 40) + 1);
  const Hold hold{queue};
  queue.revolve();
  queue.call(trace.note(1));
  queue.record().sync();
  EXPECT_EQ(trace.steps(), Ints{1});
}

TEST_F(Lanes, RevolveAndJoinDoNothingUnlessForked) {
  const Hold hold{queue};
  queue.call(trace.note(1));
  queue.revolve();
  queue.call(trace.note(2));
  queue.join();
  queue.call(trace.note(3));
  hold.release();
  queue.sync();
  EXPECT_EQ(trace.steps(), (Ints{1, 2, 3}));
}

TEST_F(Lanes, RefuseANestedForkOrAnImpossibleNumber) {
  EXPECT_TRUE(refused([&] { queue.fork(0); }, {"fork", "0"}));
  EXPECT_TRUE(refused([&] { queue.fork(-2); }, {"fork", "-2"}));
  queue.fork(1);
  EXPECT_TRUE(refused([&] { queue.fork(2); }, {"fork"}));
  queue.join();
  EXPECT_TRUE(multiplies(queue));
}

using Workspace = TwoQueues;

TEST_F(Workspace, IsKeptFromCallToCallAndNeverUsedByShoal) {
  const std::span<double> scratch = queue.workspace<double>(5000);
  ASSERT_EQ(scratch.size(), 5000U);
  queue.fill(scratch.data(), 5000, 7);
  EXPECT_TRUE(multiplies_in_parallel(queue));
  EXPECT_EQ(queue.workspace<double>(10).data(), scratch.data());
  EXPECT_EQ(queue.workspace<double>(10).size(), 10U);
  EXPECT_EQ(download(queue, scratch.data(), 5000), Doubles(5000, 7));
}

TEST_F(Workspace, IsOneForEachLaneAndQueue) {
  std::set<int*> seen{other.workspace<int>(8).data()};
  queue.fork(3);
  for (int turn = 0; turn < 6; ++turn) {
    EXPECT_EQ(seen.insert(queue.workspace<int>(8).data()).second, turn < 3);
    queue.revolve();
  }
}

TEST_F(Workspace, GrowsWithoutBlockingAndSparesQueuedWork) {
  constexpr Index n = 1000;
  Doubles result(n);
  const std::span<double> small = queue.workspace<double>(n);
  queue.fill(small.data(), n, 7);
  queue.sync();
  const Hold hold{queue};
  queue.copy(small.data(), result.data(), n);
  const std::span<double> large = queue.workspace<double>(100 * n);
  queue.fill(large.data(), large.size(), 8);
  EXPECT_EQ(download(other, filled(other, n, -1)), Doubles(n, -1));
  hold.release();
  EXPECT_EQ(download(queue, &large.back(), 1), Doubles{8});
  EXPECT_EQ(result, Doubles(n, 7));
}

TEST_F(Workspace, SurvivesARequestThatFails) {
  double* const scratch = queue.workspace<double>(4).data();
  queue.fill(scratch, 4, 7);
  const auto ask = [&](Index count) {
    return [this, count] { static_cast<void>(queue.workspace<double>(count)); };
  };
  EXPECT_TRUE(refused(ask(-1), {"workspace", "-1"}));
  EXPECT_TRUE(throws<OutOfMemory>(ask(Index{1} << 53)));
  EXPECT_TRUE(throws<Error>(ask((Index{1} << 61) + 1)));
  EXPECT_TRUE(queue.workspace<double>(0).empty());
  EXPECT_EQ(queue.workspace<double>(4).data(), scratch);
  EXPECT_EQ(download(queue, scratch, 4), Doubles(4, 7));
}

TEST_F(Workspace, IsReleasedWithItsQueue) {
  const Index before = device.pool().stats().in_use;
  {
    Queue brief{device};
    brief.fork(2);
    for (const Index count : {10, 10, 10'000, 10'000}) {
      static_cast<void>(brief.workspace<double>(count));
      brief.revolve();
    }
    EXPECT_GT(device.pool().stats().in_use, before);
  }
  EXPECT_EQ(device.pool().stats().in_use, before);
}

}  // namespace
}  // namespace shoal::test
