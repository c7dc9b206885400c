// Shoal as a guest in a process: the variables that it reads, and the threads that it starts.

#include "runtime/harness.hpp"

#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <thread>

namespace shoal::test {
namespace {

/// Runs `body` in a fresh process that has this variable of Shoal's and no other.
void with_variable(const char* name, const char* value, const Action& body) {
  SCOPED_TRACE(std::string{name} + "='" + value + "'");
  in_fresh_process([&] {
    for (const char* known : {"SHOAL_DEVICE", "SHOAL_NUM_THREADS", "SHOAL_CPU_ISA"}) {
      unsetenv(known);
    }
    setenv(name, value, 1);
    body();
  });
}

bool lists_sim() {
  const std::vector<Device> all = Device::all();
  return std::any_of(all.begin(), all.end(),
                     [](Device device) { return device.id().type == DeviceType::sim; });
}

/// Confines the calling thread to the processor that it is on.
void confine_to_one_processor() {
  cpu_set_t mask;
  CPU_ZERO(&mask);
  CPU_SET(sched_getcpu(), &mask);
  ASSERT_EQ(sched_setaffinity(0, sizeof mask, &mask), 0);
}

/// The state of each thread of this process: 'R' if it runs, 'S' if it sleeps.
std::string thread_states() {
  std::string states;
  for (const auto& task : std::filesystem::directory_iterator{"/proc/self/task"}) {
    std::string line;
    if (std::getline(std::ifstream{task.path() / "stat"}, line)) {
      states += line.at(line.rfind(')') + 2);
    }
  }
  return states;
}

TEST(ShoalDevice, NamesTheBestDeviceInAnyLetterCase) {
  with_variable("SHOAL_DEVICE", "Reference", [] {
    EXPECT_EQ(Queue{}.device().id(), DeviceId::reference());
    EXPECT_EQ(Device::host().id(), DeviceId::cpu());
    EXPECT_FALSE(lists_sim());
  });
  with_variable("SHOAL_DEVICE", "SIM:1", [] {
    EXPECT_EQ(Device::best().id(), DeviceId::sim(1));
    EXPECT_TRUE(lists_sim());
  });
}

TEST(ShoalDevice, IfEmptyNeverLeadsToSimOrReference) {
  with_variable("SHOAL_DEVICE", "", [] {
    EXPECT_NE(Device::best().id().type, DeviceType::sim);
    EXPECT_NE(Device::best().id().type, DeviceType::reference);
    EXPECT_FALSE(lists_sim());
  });
}

TEST(ShoalDevice, IfMissingIsAnErrorAndNoFallback) {
  for (const char* name : {"cpu:1", "sim:99", "cuda:99"}) {
    with_variable("SHOAL_DEVICE", name, [] {
      EXPECT_TRUE(throws<Unavailable>([] { Device::best(); }, {"SHOAL_DEVICE"}));
      EXPECT_TRUE(throws<Unavailable>([] { const Queue queue; }));
      EXPECT_EQ(Device::host().id(), DeviceId::cpu());
    });
  }
}

TEST(ShoalDevice, IfMalformedSaysWhatIsAccepted) {
  for (const char* name : {"gpu", "cpu:-1", "cuda:"}) {
    with_variable("SHOAL_DEVICE", name, [=] {
      EXPECT_TRUE(refused([] { Device::best(); }, {"SHOAL_DEVICE", name, "cuda"}));
    });
  }
}

TEST(ShoalNumThreads, OverridesTheAffinityMask) {
  for (const int count : {1, 3, 17}) {
    with_variable("SHOAL_NUM_THREADS", std::to_string(count).c_str(), [=] {
      confine_to_one_processor();
      EXPECT_EQ(Device::host().info().threads, count);
      Queue queue{Device::host()};
      EXPECT_TRUE(multiplies_in_parallel(queue));
    });
  }
  with_variable("SHOAL_NUM_THREADS", "4096",
                [] { EXPECT_EQ(Device::host().info().threads, 4096); });
}

TEST(ShoalNumThreads, IfEmptyLeavesTheCountToTheAffinityMask) {
  with_variable("SHOAL_NUM_THREADS", "", [] {
    confine_to_one_processor();
    EXPECT_EQ(Device::host().info().threads, 1);
  });
}

TEST(ShoalNumThreads, IfMalformedSaysWhatIsAcceptedEachTime) {
  for (const char* value : {"0", "-2", "4097", "4294967298", "two", "2x", "2.5", "4,2"}) {
    with_variable("SHOAL_NUM_THREADS", value, [=] {
      for (int twice = 0; twice < 2; ++twice) {
        EXPECT_TRUE(refused([] { Device::host(); }, {"SHOAL_NUM_THREADS", value, "4096"}));
      }
    });
  }
}

TEST(ShoalCpuIsa, ChoosesTheKernelsInAnyLetterCase) {
  with_variable("SHOAL_CPU_ISA", "BaseLine", [] {
    EXPECT_EQ(Device::host().info().kernels, "baseline");
    EXPECT_EQ(Device::open("sim").info().kernels, "baseline");
  });
}

#if defined(__x86_64__) || defined(__aarch64__)
TEST(ShoalCpuIsa, IfEmptyGivesTheWidestThatTheProcessorHas) {
#ifdef __x86_64__
  const char* widest = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq")
                           ? "avx512"
                       : __builtin_cpu_supports("avx2") ? "avx2"
                                                        : "baseline";
#else
  const char* widest = "neon";
#endif
  with_variable("SHOAL_CPU_ISA", "", [=] { EXPECT_EQ(Device::host().info().kernels, widest); });
}
#endif

TEST(ShoalCpuIsa, IsObeyedOrUnavailable) {
  for (const char* isa : {"avx512", "avx2", "neon"}) {
    with_variable("SHOAL_CPU_ISA", isa, [=] {
      try {
        Queue queue{Device::host()};
        EXPECT_EQ(queue.device().info().kernels, isa);
        EXPECT_TRUE(multiplies(queue));
      } catch (const Unavailable& error) {
        EXPECT_TRUE(mentions(error.what(), {"SHOAL_CPU_ISA", isa}));
      }
    });
  }
}

TEST(ShoalCpuIsa, IfMalformedSaysWhatIsAccepted) {
  with_variable("SHOAL_CPU_ISA", "sse9", [] {
    EXPECT_TRUE(refused([] { Device::host(); },
                        {"SHOAL_CPU_ISA", "sse9", "avx512", "avx2", "neon", "baseline"}));
  });
}

TEST(Threads, AreNotStartedUntilWorkIsQueued) {
  in_fresh_process([] {
    const std::size_t before = thread_states().size();
    static_cast<void>(backends());
    for (const char* name : {"cpu", "reference", "sim"}) {
      Queue idle{Device::open(name)};
      const Buffer<double> x{idle, 100};
      const Plan plan = idle.plan([&] { idle.call([] {}); });
      idle.sync();
      Queue now{idle.device(), Mode::immediate};
      now.call([] {});
      if (shares_host_memory(now.device())) {  // sim computes on threads in place of a GPU
        EXPECT_TRUE(multiplies_in_parallel(now));
      }
      EXPECT_EQ(thread_states().size(), before) << name;
    }
  });
}

TEST(Threads, DoNotGrowInNumberWithQueuesThatAreGone) {
  with_variable("SHOAL_NUM_THREADS", "2", [] {
    for (int i = 0; i < 100; ++i) {
      Queue queue{Device::host()};
      queue.fork(2);
      queue.revolve();
      queue.call([] {});
      EXPECT_TRUE(multiplies(queue));
    }
    EXPECT_TRUE(eventually([] { return thread_states().size() < 10; })) << thread_states();
  });
}

TEST(Threads, SleepWhenIdleOrWaiting) {
  with_variable("SHOAL_NUM_THREADS", "4", [] {
    Queue queue{Device::host()};
    Queue other{Device::host()};
    EXPECT_TRUE(multiplies_in_parallel(queue));
    const Hold hold{queue};
    other.wait(queue.record());
    const std::jthread waiter{[&] { other.sync(); }};
    EXPECT_TRUE(eventually([] {
      const std::string states = thread_states();
      return std::count(states.begin(), states.end(), 'R') == 1;
    }));
    hold.release();
  });
}

}  // namespace
}  // namespace shoal::test
