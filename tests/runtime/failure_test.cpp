// What happens to a failure in queued work, and the immediate mode, which has no queued work.

#include "runtime/harness.hpp"

#include <cstdlib>
#include <stdexcept>
#include <thread>

namespace shoal::test {
namespace {

int sync_failure(Queue& queue) {
  return planted_in([&] { queue.sync(); });
}

int sync_failure(const Event& event) {
  return planted_in([&] { event.sync(); });
}

using Failures = TwoQueues;

TEST_F(Failures, AreThrownOnceAsTheyWereThrown) {
  queue.call(failing(5));
  EXPECT_EQ(sync_failure(queue), 5);
  EXPECT_EQ(sync_failure(queue), 0);
  queue.call([] { throw std::out_of_range{"the very words"}; });
  EXPECT_TRUE(throws<std::out_of_range>([&] { queue.sync(); }, {"the very words"}));
  EXPECT_TRUE(multiplies(queue));
}

TEST_F(Failures, SkipEveryKindOfWorkBehindThem) {
  Buffer<double> x = filled(queue, 2, 1);
  const Doubles nines(2, 9);
  const Plan plan = queue.plan([&] { queue.fill(x.data(), 2, 8); });
  queue.call(trace.note(1));
  queue.call(failing(5));
  queue.call(failing(6));
  queue.call(trace.note(2));
  queue.fill(x.data(), 2, 7);
  queue.copy(nines.data(), x.data(), 2);
  scale(queue, 2, x.data(), 2);
  queue.run(plan);
  EXPECT_EQ(sync_failure(queue), 5);
  EXPECT_EQ(download(queue, x), Doubles(2, 1));
  EXPECT_EQ(trace.steps(), Ints{1});
}

TEST_F(Failures, SkipWorkThatComesAfterTheyHappened) {
  queue.call(failing(5));
  EXPECT_EQ(sync_failure(queue.record()), 5);
  queue.call(trace.note(1));
  EXPECT_EQ(sync_failure(queue), 5);
  EXPECT_EQ(trace.steps(), Ints{});
}

TEST_F(Failures, StillDestroyTheClosuresThatTheySkip) {
  const auto token = std::make_shared<int>();
  queue.call([token] { throw Planted{5}; });
  queue.call([token] {});
  EXPECT_EQ(sync_failure(queue), 5);
  EXPECT_EQ(token.use_count(), 1);
}

TEST_F(Failures, StayWithTheirQueue) {
  queue.call(failing(5));
  EXPECT_NO_THROW(device.sync());
  EXPECT_TRUE(multiplies(other));
  Queue moved{std::move(queue)};
  EXPECT_EQ(sync_failure(moved), 5);
}

TEST_F(Failures, AreThrownByEventsBehindThemOnly) {
  const Event before = queue.record();
  queue.call(failing(5));
  const Event behind = queue.record();
  EXPECT_TRUE(eventually([&] { return behind.ready(); }));
  EXPECT_EQ(sync_failure(before), 0);
  EXPECT_EQ(sync_failure(behind), 5);
  EXPECT_EQ(sync_failure(queue), 5);
  EXPECT_EQ(sync_failure(queue.record()), 0);
  EXPECT_EQ(sync_failure(behind), 5);
}

TEST_F(Failures, ArePassedOnByWaitThroughAnyDevice) {
  for (const Device& peer : peers()) {
    Queue middle{peer};
    const Hold hold{queue};
    queue.call(failing(5));
    middle.wait(queue.record());
    other.call(trace.note(1));
    other.wait(middle.record());
    other.call(trace.note(2));
    hold.release();
    EXPECT_EQ(sync_failure(other), 5);
    EXPECT_EQ(sync_failure(middle), 5);
    EXPECT_EQ(sync_failure(queue), 5);
  }
  EXPECT_EQ(trace.steps(), Ints(peers().size(), 1));
}

TEST_F(Failures, ArePassedOnByAnEventThatCompletedLongAgo) {
  queue.call(failing(5));
  const Event event = queue.record();
  EXPECT_EQ(sync_failure(queue), 5);
  for (Queue* waiter : {&other, &queue}) {
    waiter->wait(event);
    waiter->call(trace.note(1));
    EXPECT_EQ(sync_failure(*waiter), 5);
  }
  EXPECT_EQ(trace.steps(), Ints{});
}

TEST_F(Failures, AreNotReplacedByOnesPassedOnLater) {
  other.call(failing(6));
  const Event event = other.record();
  EXPECT_EQ(sync_failure(other), 6);
  queue.call(failing(5));
  queue.wait(event);
  EXPECT_EQ(sync_failure(queue), 5);
}

// The queue may release memory that the other still uses only because it waits for it.
TEST_F(Failures, DoNotSkipAWait) {
  const Gate returned;
  other.call([returned] { EXPECT_FALSE(returned.opens_soon()); });
  other.call(trace.note(1));
  queue.call(failing(5));
  queue.wait(other.record());
  EXPECT_EQ(sync_failure(queue), 5);
  returned.open();
  EXPECT_EQ(trace.steps(), Ints{1});
}

TEST_F(Failures, SpareOtherLanesUntilTheJoin) {
  queue.fork(2);
  queue.revolve();
  queue.call(failing(5));
  queue.call(trace.note(-1));
  EXPECT_EQ(sync_failure(queue.record()), 5);
  queue.revolve();
  queue.call(trace.note(1));
  EXPECT_EQ(sync_failure(queue.record()), 0);
  queue.join();
  queue.call(trace.note(-2));
  EXPECT_EQ(sync_failure(queue), 5);
  EXPECT_EQ(trace.steps(), Ints{1});
}

TEST_F(Failures, BeforeAForkSkipEveryLane) {
  queue.call(failing(5));
  queue.fork(3);
  for (int lane = 0; lane < 3; ++lane) {
    queue.call(trace.note(lane));
    queue.revolve();
  }
  EXPECT_EQ(sync_failure(queue), 5);
  EXPECT_EQ(trace.steps(), Ints{});
}

TEST_F(Failures, OnAllLanesAreClearedByOneSync) {
  for (const bool joined : {false, true}) {
    Queue forked{device};
    const Trace ran;
    forked.fork(3);
    for (int lane = 0; lane < 3; ++lane) {
      forked.call(failing(5));
      forked.revolve();
    }
    if (joined) {
      forked.join();
      forked.fork(3);
    }
    EXPECT_EQ(sync_failure(forked), 5);
    for (int lane = 0; lane < 3; ++lane) {
      forked.call(ran.note(1));
      forked.revolve();
    }
    EXPECT_EQ(sync_failure(forked), 0);
    EXPECT_EQ(ran.steps(), Ints(3, 1));
  }
}

TEST_F(Failures, OnALaneDoNotComeBackWithTheNextFork) {
  queue.fork(2);
  queue.revolve();
  queue.call(failing(5));
  queue.join();
  EXPECT_EQ(sync_failure(queue), 5);
  queue.fork(2);
  queue.revolve();
  EXPECT_TRUE(multiplies(queue));
}

TEST_F(Failures, DoNotComeOfARefusedCall) {
  Buffer<double> x = filled(queue, 1, 1);
  EXPECT_TRUE(refused([&] { scale(queue, 2, x.data(), -1); }));
  scale(queue, 3, x.data(), 1);
  EXPECT_EQ(download(queue, x), Doubles{3});
}

TEST(FailureLog, HasOneLineForAFailureThatNobodySaw) {
  constexpr const char* once = "^shoal: [^\n]*the cause[^\n]*\n$";
  const auto fail = [] { throw std::runtime_error{"the cause"}; };
  in_fresh_process([&] { Queue{}.call(fail); }, once);
  in_fresh_process(
      [&] {
        Queue queue;
        queue.call(fail);
        queue.fork(3);
        queue = Queue{};
      },
      once);
  in_fresh_process([] { Queue{}.call(failing()); }, "^shoal: [^\n]+\n$");
}

TEST(FailureLog, IsSilentAboutAFailureThatWasThrown) {
  in_fresh_process([] {
    Queue synced;
    synced.call(failing());
    EXPECT_EQ(sync_failure(synced), 1);

    Queue watched;
    watched.call(failing());
    EXPECT_EQ(sync_failure(watched.record()), 1);

    Queue first;
    Queue second;
    first.call(failing());
    second.wait(first.record());
    EXPECT_EQ(sync_failure(second), 1);
  });
}

/// The ways in which queued work can throw. On sim a body's failure is the stream's.
std::vector<std::function<void(Queue&)>> ways_to_fail() {
  const auto fail = [] { throw std::runtime_error{"the cause"}; };
  return {[=](Queue& queue) { queue.call(fail); },
          [=](Queue& queue) { queue.run(on_any_device("fail", fail)); }};
}

TEST(FailureLog, HasOneLineForAFailureThatIsStillKeptAtExit) {
  for (const auto& fail : ways_to_fail()) {
    in_fresh_process(
        [&] {
          Queue queue;
          Queue behind;
          fail(queue);
          behind.wait(queue.record());
          queue.device().sync();
          std::exit(EXIT_SUCCESS);
        },
        "^shoal: [^\n]*the cause[^\n]*\n$");
  }
}

TEST(FailureLog, LeavesAStaticObjectTheTimeToSeeAFailure) {
  in_fresh_process([] {
    static struct Late {
      ~Late() { sync_failure(queue); }
      Queue queue;
    } late;
    late.queue.call(failing());
    late.queue.device().sync();
  });
}

TEST(FailureLog, HasOneLineHoweverFarAFailureWasPassedOn) {
  for (const auto& fail : ways_to_fail()) {
    in_fresh_process(
        [&] {
          Queue first;
          Queue second;
          fail(first);
          second.wait(first.record());
          second.fork(2);
          second.revolve();
          second.call([] {});
          second.join();
        },
        "^shoal: [^\n]*the cause[^\n]*\n$");
  }
}

TEST(FailureLog, IsSilentAboutAFailureThatWasThrownThroughAJoinAWaitOrAnEvent) {
  in_fresh_process([] {
    const auto throws_it = [](auto&& waited) {
      return throws<std::runtime_error>([&] { waited.sync(); }, {"the cause"});
    };
    for (const auto& fail : ways_to_fail()) {
      Queue joined;
      joined.fork(2);
      joined.revolve();
      fail(joined);
      joined.join();
      EXPECT_TRUE(throws_it(joined));

      Queue watched;
      fail(watched);
      EXPECT_TRUE(throws_it(watched.record()));

      for (const Device& peer : peers()) {
        for (const bool source_goes_first : {false, true}) {
          auto source = std::make_unique<Queue>();
          Queue waiter{peer};
          fail(*source);
          waiter.wait(source->record());
          if (source_goes_first) {
            source.reset();
          }
          EXPECT_TRUE(throws_it(waiter));
        }
      }
    }
  });
}

TEST(FailureLog, IsSilentAboutTheLossOfADeviceThatWasThrown) {
  in_fresh_process([] {
    setenv("SHOAL_SIM", "lose_device=1", 1);
    Queue first{Device::open("sim")};
    Queue second{first.device()};
    const Buffer<double> x = filled(first, 1, 1);
    const Buffer<double> y = filled(second, 1, 1);
    EXPECT_TRUE(throws<DeviceError>([&] { first.sync(); }, {"lose_device"}));
  });
}

class Immediate : public TwoQueues {
 protected:
  Queue now{device, Mode::immediate};
  Buffer<double> x{now, 2, MemoryKind::pinned};
};

TEST_F(Immediate, CallsAreDoneWhenTheyReturn) {
  now.fill(x.data(), 1, 2);
  EXPECT_EQ(x.data()[0], 2);
  scale(now, 3, x.data(), 1);
  EXPECT_EQ(x.data()[0], 6);
  now.copy(x.data(), x.data() + 1, 1);
  EXPECT_EQ(x.data()[1], 6);
  EXPECT_TRUE(now.record().ready());
}

TEST_F(Immediate, HostFunctionsRunOnTheCallingThreadOnEveryLane) {
  std::vector<std::thread::id> threads;
  const auto note = [&] { threads.push_back(std::this_thread::get_id()); };
  const auto calls = [&] {
    now.fork(2);
    now.call(note);
    now.revolve();
    now.call(note);
    now.join();
  };
  calls();
  const Plan plan = now.plan(calls);
  EXPECT_EQ(threads.size(), 2U);
  now.run(plan);
  EXPECT_EQ(threads, std::vector(4, std::this_thread::get_id()));
}

TEST_F(Immediate, FailuresAreThrownByTheCallAndNotKept) {
  EXPECT_EQ(planted_in([&] { now.call(failing(5)); }), 5);
  const Plan plan = now.plan([&] {
    now.fork(2);
    now.call(failing(6));
    now.join();
    now.call(trace.note(-1));
  });
  EXPECT_EQ(planted_in([&] { now.run(plan); }), 6);
  now.call(trace.note(1));
  EXPECT_EQ(trace.steps(), Ints{1});
  EXPECT_EQ(sync_failure(now), 0);
  EXPECT_NO_THROW(now.fork(2));
}

TEST_F(Immediate, AWaitIsOverWhenItReturns) {
  const Gate returned;
  queue.call([returned] { EXPECT_FALSE(returned.opens_soon()); });
  queue.fill(x.data(), 1, 7);
  now.wait(queue.record());
  returned.open();
  EXPECT_EQ(x.data()[0], 7);

  queue.call(failing(5));
  EXPECT_EQ(planted_in([&] { now.wait(queue.record()); }), 5);
  EXPECT_EQ(sync_failure(queue), 5);
  EXPECT_TRUE(multiplies(now));
}

TEST_F(Immediate, QueuesWorkInsideAHostFunction) {
  queue.call([&] { EXPECT_TRUE(multiplies_in_parallel(now)); });
  queue.sync();
}

}  // namespace
}  // namespace shoal::test
