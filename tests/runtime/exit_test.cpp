// Whatever is left of Shoal when a process or a thread ends, it ends cleanly and in silence.

#include "runtime/harness.hpp"

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <optional>

namespace shoal::test {
namespace {

/// One of everything, with work still pending.
struct Everything {
  Everything() {
    queue.fork(2);
    queue.revolve();
    queue.run(plan);
    event = queue.record();
  }

  Buffer<double> outlives_the_queue;
  Event event;
  Queue queue;
  Buffer<double> x = filled(queue, 1 << 18, 1);
  Plan plan = queue.plan([this] {
    outlives_the_queue = filled(queue, 10, 1, MemoryKind::pinned);
    scale(queue, 2, x.data(), x.size());
    queue.call([] {});
  });
};

/// Uses Shoal anew in its destructor, which may run after every other.
struct LateUser {
  ~LateUser() {
    try {
      Queue queue;
      Queue now{queue.device(), Mode::immediate};
      queue.call([] {});
      if (!multiplies_in_parallel(queue) || !multiplies(now, 150)) {
        std::_Exit(EXIT_FAILURE);
      }
    } catch (
        const DeviceError&) {  // a vendor's runtime may be gone by now, and Shoal's own may not
      if (runs_host_bodies(Device::best())) {
        std::_Exit(EXIT_FAILURE);
      }
    }
  }
};

TEST(AtExit, StaticObjectsAreDestroyed) {
  in_fresh_process([] { static const Everything everything; });
}

TEST(AtExit, StaticObjectsOlderThanShoalsOwnAreDestroyed) {
  in_fresh_process([] {
    static std::optional<Everything> everything;
    everything.emplace();
  });
}

TEST(AtExit, ThreadLocalObjectsAreDestroyed) {
  in_fresh_process([] {
    const auto use = [](int) {
      thread_local std::optional<Everything> everything;
      everything.emplace();
    };
    on_threads(4, use);
    use(0);
  });
}

TEST(AtExit, AStaticQueueFinishesItsWork) {
  in_fresh_process(
      [] {
        static Queue queue;
        queue.call([] { EXPECT_FALSE(Gate{}.opens_soon()); });
        filled(queue, 1 << 18, 1);
        queue.call([] { std::fputs("finished", stderr); });
      },
      "^finished$");
}

TEST(AtExit, TheLastDestructorMayStillUseShoal) {
  in_fresh_process([] {
    static const LateUser user;
    Queue now{Device::best(), Mode::immediate};
    EXPECT_TRUE(multiplies(now, 150));
    const Everything everything;
  });
}

TEST(AtExit, AThreadsLastDestructorMayStillUseShoal) {
  in_fresh_process([] {
    on_threads(2, [](int) {
      thread_local const LateUser user;
      Queue now{Device::best(), Mode::immediate};
      EXPECT_TRUE(multiplies(now, 150));
    });
  });
}

TEST(AtExit, TheFirstUseMayComeFromADestructor) {
  in_fresh_process([] { static const LateUser user; });
}

TEST(AtExit, AHostFunctionMayEndTheProcessUnderItsStaticQueue) {
  in_fresh_process([] {
    static Queue queue;
    const Gate submitted;
    queue.call([submitted] { std::exit(submitted.wait() ? EXIT_SUCCESS : EXIT_FAILURE); });
    submitted.open();
    EXPECT_TRUE(Gate{}.wait()) << "the process is still there";
  });
}

TEST(AtExit, AQueueThatIsNeverDestroyedHoldsNothingUp) {
  in_fresh_process(
      [] {
        static auto* const blocked = new Queue;
        static auto* const hold = new Hold{*blocked};
        static auto* const busy = new Queue;
        static auto* const x = new Buffer<double>{filled(*busy, 1 << 18, 1)};
        EXPECT_TRUE(hold->reached());
        // A GPU's double is slow and finishes its work at exit, so it gets about a second's worth.
        using Clock = std::chrono::steady_clock;
        Clock::duration one_call{};
        for (int i = 0; i < 2; ++i) {  // the first may compile a kernel
          const auto start = Clock::now();
          scale(*busy, -1, x->data(), x->size());
          busy->sync();
          one_call = Clock::now() - start;
        }
        for (int i = 0; i < 200 && (i < 10 || i * one_call < std::chrono::seconds(1)); ++i) {
          scale(*busy, -1, x->data(), x->size());
        }
      },
      Device::best().id().type == DeviceType::sim ? "^shoal: sim: leak: 1 allocation" : "^$");
}

}  // namespace
}  // namespace shoal::test
