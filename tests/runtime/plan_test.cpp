// Plans: what they freeze, hold and keep alive, and what they refuse.

#include "runtime/harness.hpp"

#include <algorithm>

namespace shoal::test {
namespace {

constexpr Index extent = 100;

class Plans : public TwoQueues {
 protected:
  Plan doubling() {
    return queue.plan([&] { scale(queue, 2, x.data(), extent); });
  }

  /// Takes the blocks of extent doubles that the pool would give the queue, and fills them with -1.
  std::vector<Buffer<double>> take_free_blocks() {
    std::vector<Buffer<double>> taken(8);
    for (Buffer<double>& buffer : taken) {
      buffer = filled(queue, extent, -1);
    }
    return taken;
  }

  /// Expects that a plan which writes to `scratch` and then copies it to x disturbs nobody.
  void expect_own_scratch(const Plan& plan) {
    const std::vector<Buffer<double>> taken = take_free_blocks();
    queue.run(plan);
    EXPECT_EQ(download(queue, x), Doubles(extent, 7));
    for (const Buffer<double>& buffer : taken) {
      EXPECT_EQ(download(queue, buffer), Doubles(extent, -1));
    }
  }

  void write_sevens_through(double* scratch) {
    queue.fill(scratch, extent, 7);
    queue.copy(scratch, x.data(), extent);
  }

  [[nodiscard]] Index in_use() const { return device.pool().stats().in_use; }

  Buffer<double> x = filled(queue, extent, 1);
};

TEST_F(Plans, RunNothingUntilReplayedAndThenAllInOrder) {
  Buffer<double> y = filled(queue, extent, 0);
  const Plan plan = queue.plan([&] {
    queue.call(trace.note(1));
    scale(queue, 3, x.data(), extent);
    queue.copy(x.data(), y.data(), extent);
    queue.fill(y.data(), 1, -1);
    queue.call(trace.note(2));
  });
  EXPECT_EQ(download(queue, y), Doubles(extent, 0));
  EXPECT_EQ(trace.steps(), Ints{});

  queue.run(plan);
  scale(queue, 2, x.data(), extent);
  queue.run(plan);
  Doubles expected(extent, 18);
  expected[0] = -1;
  EXPECT_EQ(download(queue, y), expected);
  EXPECT_EQ(trace.steps(), (Ints{1, 2, 1, 2}));
}

TEST_F(Plans, AreMadeAndRunWithoutWaitingForTheQueue) {
  const Hold hold{queue};
  const Plan plan = queue.plan([&] {
    for (int i = 0; i < 2001; ++i) {
      scale(queue, -1, x.data(), extent);
    }
  });
  queue.run(plan);
  queue.run(doubling());
  hold.release();
  EXPECT_EQ(download(queue, x), Doubles(extent, -2));
}

TEST_F(Plans, FreezeAddressesAndPlainScalars) {
  const Buffer<double> one = filled(queue, 1, 1);
  const auto a = col_major(one.data(), 1, 1);
  Doubles alphas{2, 3};
  std::vector outputs{col_major(x.data(), 1, 1), col_major(x.data() + 1, 1, 1)};
  const Plan plan = queue.plan([&] { gemm(queue, alphas, a, a, 1, outputs); });
  std::fill(alphas.begin(), alphas.end(), -1);
  std::fill(outputs.begin(), outputs.end(), col_major(x.data() + 2, 1, 1));
  queue.run(plan);
  queue.run(plan);
  EXPECT_EQ(download(queue, x.data(), 3), (Doubles{5, 7, 1}));
}

TEST_F(Plans, ReadIndirectScalarsAndCopiedMemoryAtEachReplay) {
  double value = 0;
  Buffer<double> alpha{queue, 1};
  const Buffer<double> one = filled(queue, 1, 1);
  const auto a = col_major(one.data(), 1, 1);
  const Plan plan = queue.plan([&] {
    queue.copy(&value, alpha.data(), 1);
    gemm(queue, indirect(alpha.data()), a, a, 1, col_major(x.data(), 1, 1));
  });
  for (const double next : {10, 0, 200}) {
    value = next;
    queue.run(plan);
    queue.sync();
  }
  EXPECT_EQ(download(queue, x.data(), 1), Doubles{211});
}

TEST_F(Plans, KeepOneClosureForAllReplaysAndThenDestroyIt) {
  const auto seen = std::make_shared<int>(0);
  {
    const Plan plan = queue.plan(
        [&] { queue.call([seen, runs = std::make_unique<int>(0)] { *seen = ++*runs; }); });
    for (int i = 0; i < 3; ++i) {
      queue.run(plan);
    }
  }
  queue.sync();
  EXPECT_EQ(*seen, 3);
  EXPECT_EQ(seen.use_count(), 1);
}

TEST_F(Plans, KeepAliveABufferThatWasDestroyedInside) {
  expect_own_scratch(
      queue.plan([&] { write_sevens_through(Buffer<double>{queue, extent}.data()); }));
}

TEST_F(Plans, KeepAliveABufferThatWasDestroyedAfterwards) {
  Buffer<double> scratch;
  const Plan plan = queue.plan([&] {
    scratch = {queue, extent};
    write_sevens_through(scratch.data());
  });
  scratch = {};
  expect_own_scratch(plan);
}

TEST_F(Plans, KeepAliveRawMemory) {
  expect_own_scratch(queue.plan([&] {
    void* scratch = queue.allocate(extent * sizeof(double));
    write_sevens_through(static_cast<double*>(scratch));
    queue.deallocate(scratch);
  }));
}

TEST_F(Plans, KeepAliveWorkspaceThatHasGrownSince) {
  static_cast<void>(queue.workspace<double>(extent));
  const Plan plan =
      queue.plan([&] { write_sevens_through(queue.workspace<double>(extent).data()); });
  static_cast<void>(queue.workspace<double>(1000 * extent));
  expect_own_scratch(plan);
}

TEST_F(Plans, KeepAliveWhatTheirInnerPlansKeep) {
  Plan plan = queue.plan([&] { write_sevens_through(Buffer<double>{queue, extent}.data()); });
  plan = queue.plan([&] { queue.run(plan); });
  expect_own_scratch(plan);
}

TEST_F(Plans, LeaveABufferToAnOwnerWhoOutlivesThem) {
  Buffer<double> kept;
  queue.run(queue.plan([&] { kept = filled(queue, extent, 7); }));
  queue.sync();
  take_free_blocks();
  EXPECT_EQ(download(queue, kept), Doubles(extent, 7));
}

TEST_F(Plans, MayBeDestroyedWhileTheyRunAndThenReleaseTheirMemory) {
  const Index before = in_use();
  const Gate running;
  const Gate destroyed;
  Plan plan = queue.plan([&] {
    const Buffer<double> scratch = filled(queue, extent, 7);
    queue.call([running, destroyed] {
      running.open();
      EXPECT_TRUE(destroyed.wait());
    });
    queue.copy(scratch.data(), x.data(), extent);
  });
  queue.run(plan);
  ASSERT_TRUE(running.wait());
  plan = {};
  EXPECT_EQ(download(other, filled(other, extent, -1)), Doubles(extent, -1));
  destroyed.open();
  EXPECT_EQ(download(queue, x), Doubles(extent, 7));
  EXPECT_EQ(in_use(), before);
}

TEST_F(Plans, MayOutliveTheirQueue) {
  const Index before = in_use();
  Plan plan;
  {
    Queue brief{device};
    plan = brief.plan([&] { filled(brief, extent, 7); });
    brief.run(plan);
  }
  // A new queue is likely to be given the old one's address.
  Queue successor{device};
  EXPECT_TRUE(refused([&] { successor.run(plan); }));
  plan = {};
  EXPECT_EQ(in_use(), before);
}

TEST_F(Plans, MayHoldOtherPlans) {
  const Plan outer = queue.plan([&] {
    const Plan inner = doubling();
    queue.run(inner);
    queue.call(trace.note(1));
    queue.run(inner);
  });
  queue.run(outer);
  queue.run(outer);
  EXPECT_EQ(download(queue, x), Doubles(extent, 16));
  EXPECT_EQ(trace.steps(), (Ints{1, 1}));
}

TEST_F(Plans, ReplayTheirForksSideBySideAndJoinThem) {
  const std::array<Gate, 2> arrived;
  const Plan plan = queue.plan([&] {
    queue.fork(2);
    for (int lane = 0; lane < 2; ++lane) {
      queue.call([arrived, lane] {
        arrived[lane].open();
        EXPECT_TRUE(arrived[1 - lane].wait());
      });
      scale(queue, 2, x.data() + lane * extent / 2, extent / 2);
      queue.revolve();
    }
    queue.join();
    scale(queue, -1, x.data(), extent);
  });
  for (int i = 0; i < 5; ++i) {
    queue.run(plan);
  }
  EXPECT_EQ(download(queue, x), Doubles(extent, -32));
}

TEST_F(Plans, GiveEachOfTheirLanesItsOwnWorkspace) {
  static_cast<void>(queue.plan([&] {
    queue.fork(2);
    const int* const first = queue.workspace<int>(4).data();
    queue.revolve();
    EXPECT_NE(queue.workspace<int>(4).data(), first);
    queue.join();
  }));
}

TEST_F(Plans, RunOnTheCurrentLane) {
  const Plan plan = queue.plan([&] { queue.call(trace.note(1)); });
  queue.fork(2);
  const Hold hold{queue};
  queue.call(trace.note(2));
  queue.revolve();
  queue.run(plan);
  queue.record().sync();
  hold.release();
  queue.sync();
  EXPECT_EQ(trace.steps(), (Ints{1, 2}));
}

TEST_F(Plans, WithNoCallsRun) {
  queue.run(Plan{});
  queue.run(queue.plan([] {}));
  EXPECT_EQ(download(queue, x), Doubles(extent, 1));
}

TEST_F(Plans, LeaveOtherQueuesAloneWhileTheyAreMade) {
  static_cast<void>(queue.plan([&] { EXPECT_TRUE(multiplies(other)); }));
}

TEST_F(Plans, RunOnlyOnTheQueueThatMadeThemWhereverItMoves) {
  const Plan plan = doubling();
  EXPECT_TRUE(refused([&] { other.run(plan); }, {"plan", "queue"}));
  EXPECT_TRUE(refused([&] { static_cast<void>(other.plan([&] { other.run(plan); })); }));
  Queue moved{std::move(queue)};
  moved.run(plan);
  EXPECT_EQ(download(moved, x), Doubles(extent, 2));
}

TEST_F(Plans, RefuseSyncRecordAndWait) {
  const Event event = other.record();
  queue.run(queue.plan([&] {
    EXPECT_TRUE(refused([&] { queue.sync(); }, {"sync", "plan"}));
    EXPECT_TRUE(refused([&] { static_cast<void>(queue.record()); }, {"record", "plan"}));
    EXPECT_TRUE(refused([&] { queue.wait(event); }, {"wait", "plan"}));
    EXPECT_TRUE(refused([&] { queue.wait(Event{}); }, {"wait", "plan"}));
    scale(queue, 2, x.data(), extent);
  }));
  EXPECT_EQ(download(queue, x), Doubles(extent, 2));
}

TEST_F(Plans, RefuseAForkThatIsNotJoined) {
  EXPECT_TRUE(refused([&] { static_cast<void>(queue.plan([&] { queue.fork(2); })); }, {"fork"}));
  EXPECT_NO_THROW(queue.fork(2));
}

TEST_F(Plans, ThatForkAreRefusedInsideAFork) {
  const Plan plan = queue.plan([&] {
    scale(queue, 2, x.data(), extent);
    queue.fork(2);
    queue.join();
  });
  const Plan outer = queue.plan([&] { queue.run(plan); });
  queue.fork(2);
  EXPECT_TRUE(refused([&] { queue.run(plan); }, {"fork"}));
  EXPECT_TRUE(refused([&] { queue.run(outer); }, {"fork"}));
  queue.join();
  EXPECT_EQ(download(queue, x), Doubles(extent, 1));
}

TEST_F(Plans, CheckTheirCallsWhenTheyAreMade) {
  const auto bad_call = [&] { scale(queue, 2, x.data(), -1); };
  EXPECT_TRUE(refused([&] { static_cast<void>(queue.plan(bad_call)); }, {"gemm"}));
}

TEST_F(Plans, ThatAreAbandonedLeaveTheQueueAsItWas) {
  const Index before = in_use();
  const auto abandoned = [&] {
    queue.fork(2);
    write_sevens_through(Buffer<double>{queue, extent}.data());
    throw Planted{5};
  };
  EXPECT_EQ(planted_in([&] { static_cast<void>(queue.plan(abandoned)); }), 5);
  EXPECT_EQ(download(queue, x), Doubles(extent, 1));
  EXPECT_EQ(in_use(), before);
  EXPECT_NO_THROW(queue.fork(2));
}

TEST_F(Plans, SkipWhatIsBehindAFailureAndMayRunAgain) {
  const Plan plan = queue.plan([&] {
    scale(queue, 2, x.data(), extent);
    queue.fork(2);
    queue.revolve();
    queue.call([first = true]() mutable {
      if (std::exchange(first, false)) {
        throw Planted{5};
      }
    });
    queue.join();
    scale(queue, 3, x.data(), extent);
  });
  queue.run(plan);
  queue.run(plan);
  EXPECT_EQ(planted_in([&] { queue.sync(); }), 5);
  EXPECT_EQ(download(queue, x), Doubles(extent, 2));
  queue.run(plan);
  EXPECT_EQ(download(queue, x), Doubles(extent, 12));
}

TEST(NestedPlans, TakeTheWorkspaceOfTheLaneThatTheyAreMadeOn) {
  Queue queue;
  std::array<double*, 2> scratch{};
  std::ignore = queue.plan([&] {
    queue.fork(2);
    for (double*& own : scratch) {
      queue.run(queue.plan([&] { own = queue.workspace<double>(8).data(); }));
      queue.revolve();
    }
    queue.join();
  });
  EXPECT_NE(scratch[0], scratch[1]);
}

TEST(ImmediatePlans, MayBeDestroyedByTheirOwnClosure) {
  Queue queue{Device::best(), Mode::immediate};
  const Trace trace;
  Plan plan;
  plan = queue.plan([&] {
    queue.call([&] { plan = {}; });
    queue.call(trace.note(1));
  });
  queue.run(plan);
  EXPECT_EQ(trace.steps(), Ints{1});
}

}  // namespace
}  // namespace shoal::test
