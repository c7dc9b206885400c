// What sim does to the process: faults, leaks, and the shape that SHOAL_SIM gives it.

#include "sim/fixture.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <complex>
#include <csignal>
#include <cstdlib>

namespace shoal::test {
namespace {

void expect_killed(const Action& action, const std::string& report) {
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  EXPECT_EXIT(action(), testing::KilledBySignal(SIGSEGV), report);
}

double read(const volatile double* x) { return *x; }
void write(volatile double* x) { *x = 2; }

using HostAccess = Sim;

TEST_F(HostAccess, ToDeviceMemoryIsReportedAndFatal) {
  const std::string report =
      "sim: the host touched device memory\n.*8192 bytes of device memory, allocated at ";
  expect_killed([&] { read(x.data() + 5); }, report + ".*\\[40, 41\\)");
  expect_killed([&] { write(x.data()); }, report);
  expect_killed([&] { first.call([&] { write(x.data()); }), first.sync(); }, report);
  expect_killed([&] { write(first.workspace<double>(1).data()); },
                "the host touched device memory");
  expect_killed(
      [&] {
        first.run("open", on_host([&](HostContext&) { write(x.data()); })), first.sync(),
            write(x.data());
      },
      report);
}

TEST_F(HostAccess, ToAnotherDevicesMemoryFromAKernelIsFatalToo) {
  expect_killed(
      [&] {
        Queue{Device::open("sim:1")}.run("stray", on_host([&](HostContext&) { write(x.data()); }));
      },
      "touched device memory");
}

TEST_F(HostAccess, InConflictWithPendingWorkIsReportedAndFatal) {
  const Index page = sysconf(_SC_PAGESIZE) / 8;
  for (const MemoryKind kind : {MemoryKind::pinned, MemoryKind::unified}) {
    Buffer<double> y{first, 4 * page, kind};
    Buffer<double> own = filled(first, 4 * page, 3);
    double* const middle = y.data() + page;
    const std::string report =
        "memory that pending work uses\n *call *copy at [^\n]*process_test.cpp";

    first.copy(own.data(), y.data() + page - 1, page + 2);
    expect_killed([&] { read(middle); },
                  report + "[^\n]*writes the destination.*" + to_string(kind));
    write(middle - 2);
    write(middle + page + 1);
    first.sync();
    EXPECT_EQ(read(middle), 3);

    first.copy(y.data(), own.data(), 4 * page);
    const Event copied = first.record();
    EXPECT_EQ(read(middle), 3) << "reading beside a read is fine";
    expect_killed([&] { write(middle); }, report + "[^\n]*reads the source");
    first.copy(own.data(), y.data(), 1);
    copied.sync();
    write(middle);
    first.sync();
  }
}

TEST_F(HostAccess, PastTheEndOfPinnedMemoryIsReportedAndFatal) {
  Buffer<double> y{first, 8192, MemoryKind::pinned};
  expect_killed([&] { write(y.data() + 8192); }, "the host touched memory outside a buffer");
}

TEST_F(HostAccess, InAForkedChildIsFineOnceTheLostWorkHasBeenReported) {
  Buffer<double> y = filled(first, 8192, 1, MemoryKind::pinned);
  in_child([&] {
    EXPECT_TRUE(throws<DeviceError>([&] { first.sync(); }));
    write(y.data());
    EXPECT_EQ(download(first, y.data(), 1), Doubles{2});
  });
}

class Strays : public Sim {
 protected:
  /// A kernel that does the action on the threads of a loop, and a sync.
  template <class... Declarations>
  Action kernel(const Action& action, const Declarations&... declarations) {
    return [=, this] {
      const auto body = [=](HostContext& c) {
        c.parallel_for(64, [=](Index, Index) { action(); });
      };
      first.run("stray", on_host(body), declarations...);
      first.sync();
    };
  }

  const std::string call = "\n *call *stray at [^\n]*process_test.cpp";
};

TEST_F(Strays, FarPastABufferAreReportedAndFatal) {
  for (const MemoryKind kind : {MemoryKind::device, MemoryKind::unified}) {
    Buffer<double> y{first, 8192, kind};
    const Buffer<double> next{first, 8192, kind};
    const Action far = [&] { write(y.data() + 8192 + 4000); };
    const std::string report =
        "a kernel touched memory outside every buffer" + call + ".*32001 bytes past its end";
    expect_killed(kernel(far, writes(y)), report);
    expect_killed(kernel(far), report);
  }
}

TEST_F(Strays, IntoWhatWasNotDeclaredAreReportedAndFatal) {
  const std::string report = "a kernel touched memory that it did not declare" + call;
  Buffer<double> y = filled(first, 10'000, 1);  // the same sync runs this fill and the kernel
  expect_killed(kernel([&] { read(y.data()); }, reads(x)), report + ".*80000 bytes of");
  expect_killed(kernel([&] { write(y.data() + 9000); }, writes(y.span().first(10))), report);
}

TEST_F(HostAccess, InQueueOrderIsFine) {
  Buffer<double> y{first, 4096, MemoryKind::unified};
  double* const data = y.data();
  const Action add = [=] { std::for_each_n(data, 4096, [](double& v) { v += 1; }); };
  Queue host{Device::host()};
  first.fill(data, 4096, 0.0);
  for (int round = 0; round < 3; ++round) {
    first.call(add);
    scale(first, 2, data, 4096);
    first.run("add", on_host([=](HostContext&) { add(); }));
    host.wait(first.record());
    host.call(add);
    first.wait(host.record());
    scale(first, 1, data, 4096);
  }
  first.sync();
  EXPECT_EQ(data[4095], 28);
}

void* forbidden_page() { return mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }

TEST(OtherFaults, ReachTheHandlerThatWasThere) {
  in_fresh_process([] {
    struct sigaction mending{};
    mending.sa_flags = SA_SIGINFO;
    mending.sa_sigaction = [](int, siginfo_t* info, void*) {
      mprotect(info->si_addr, 1, PROT_READ | PROT_WRITE);
    };
    sigaction(SIGSEGV, &mending, nullptr);
    Queue queue{Device::open("sim")};
    for (int round = 0; round < 2; ++round) {
      auto* page = static_cast<double*>(forbidden_page());
      write(page);
      EXPECT_EQ(read(page), 2);
    }
    EXPECT_TRUE(multiplies(queue));
  });
}

TEST(OtherFaults, KillTheProcessWithoutAReportIfThereWasNone) {
  const auto open = [] {
    std::signal(SIGSEGV, SIG_DFL);
    Device::open("sim");
  };
  expect_killed([&] { open(), write(static_cast<double*>(forbidden_page())); }, "^$");
  expect_killed([&] { open(), std::raise(SIGSEGV); }, "^$");
}

TEST(Leaks, AreListedAtExitByWhereTheyWereAllocated) {
  in_fresh_process(
      [] {
        Queue queue{Device::open("sim:1")};
        for (int i = 0; i < 3; ++i) {
          std::ignore = queue.allocate(100);
        }
        std::ignore = queue.allocate(7, MemoryKind::pinned);
        queue.deallocate(queue.allocate(55));
        static const Buffer<char> released_at_exit{queue, 66};
      },
      "^shoal: sim: leak: 4 allocations were never released\n"
      "  3, with 300 bytes of device memory, allocated at [^\n]*process_test.cpp[^\n]*sim:1.\n"
      "  7 bytes of pinned memory[^\n]*\n$");
}

void with_settings(const char* settings, const Action& body) {
  in_fresh_process([&] {
    setenv("SHOAL_SIM", settings, 1);
    body();
  });
}

TEST(Settings, ShapeTheDevices) {
  with_settings(" Devices=4, memory=3GiB,fp64=OFF,warp=64,seed=7,capability=8.9,", [] {
    EXPECT_EQ(Device::count(DeviceType::sim), 4);
    const Device device = Device::open("sim:3");
    EXPECT_EQ(device.memory().total, Index{3} << 30);
    EXPECT_EQ(device.info().warp_size, 64);
    EXPECT_EQ(device.info().total_warps(), 512);
    EXPECT_EQ(device.info().compute_capability->number(), 89);
    EXPECT_EQ(device.support(Precision::fp64), Support::none);

    Queue queue{device};
    EXPECT_TRUE(throws<Unsupported>([&] { std::ignore = multiplies(queue); }, {"gemm", "fp64"}));
    Buffer<std::complex<float>> z{queue, 2};
    queue.fill(z.data(), 2, 3);
    syrk(queue, Uplo::lower, 1, column(z.data(), 1), 1, column(z.data() + 1, 1));
    EXPECT_EQ(download(queue, z).back(), 12.0F);
  });
}

TEST(Settings, ThatAreMalformedSayWhatIsAccepted) {
  in_fresh_process([] {
    for (const auto& [text, accepted] : std::initializer_list<std::pair<const char*, const char*>>{
             {"devices=0", "1 to 64"},
             {"devices=65", "1 to 64"},
             {"devices=", "1 to 64"},
             {"memory=8Q", "K, M, G"},
             {"memory=1.5G", "whole"},
             {"memory=-1", "whole"},
             {"memory=99999999999999999T", "1T"},
             {"memory=G", "whole"},
             {"fp64=maybe", "on or off"},
             {"warp=48", "power of two"},
             {"seed=x", "whole number"},
             {"capability=8", "8.6"},
             {"pci=3", "0000:02:00.0"},
             {"fail_operation=0", "from 1"},
             {"colour=red", "lose_device"},
             {"devices", "key=value"},
             {"=", "key=value"},
             {"warp=1=2", "key=value"}}) {
      setenv("SHOAL_SIM", text, 1);
      EXPECT_TRUE(refused([] { Device::open("sim"); }, {"SHOAL_SIM", text, accepted}));
    }
    setenv("SHOAL_SIM", "seed=1,seed=2", 1);
    EXPECT_TRUE(refused([] { Device::open("sim"); }, {"seed twice"}));
  });
}

TEST(Settings, LetDevicesCopyDirectly) {
  for (const bool peer : {false, true}) {
    with_settings(peer ? "peer=on" : "peer=off", [=] {
      const KernelLog kernels;
      Queue from{Device::open("sim:0"), Mode::immediate};
      Queue to{Device::open("sim:1")};
      const Buffer<double> source = filled(from, 10, 4);
      Buffer<double> destination{to, 10};
      to.copy(source.data(), destination.data(), 10);
      EXPECT_EQ(download(to, destination), Doubles(10, 4));
      EXPECT_EQ(kernels.count("through the host"), peer ? 0 : 1);
    });
  }
}

TEST(PlannedFailures, OfAnAllocationHappenOnce) {
  with_settings("fail_allocation=3", [] {
    Queue queue{Device::open("sim")};
    Ints failed;
    for (int i = 1; i <= 5; ++i) {
      if (throws<OutOfMemory>([&] { const Buffer<char> buffer{queue, 10}; },
                              {"fail_allocation=3"})) {
        failed.push_back(i);
      }
    }
    EXPECT_EQ(failed, Ints{3});
    EXPECT_EQ(queue.pool().stats().in_use, 0);
  });
}

TEST(PlannedFailures, OfAnOperationSkipTheRestUntilTheSync) {
  with_settings("fail_operation=3", [] {
    Queue queue{Device::open("sim")};
    Buffer<double> y = filled(queue, 1, 1);
    for (const double factor : {2, 3, 5}) {
      scale(queue, factor, y.data(), 1);
    }
    EXPECT_TRUE(throws<DeviceError>([&] { queue.sync(); }, {"gemm", "fail_operation=3"}));
    EXPECT_EQ(download(queue, y), Doubles{2});
  });
}

TEST(PlannedFailures, OfTheDeviceFailEveryLaterCallOnItAlone) {
  with_settings("lose_device=2", [] {
    const Device device = Device::open("sim:0");
    Queue queue{device};
    Queue bystander{device};
    Queue survivor{Device::open("sim:1")};
    void* raw = queue.allocate(1);
    Buffer<double> y = filled(queue, 1, 1);
    queue.fill(y.data(), 1, 2);
    const Event behind = queue.record();
    for (const Action& call : std::initializer_list<Action>{
             [&] { queue.sync(); }, [&] { queue.sync(); }, [&] { behind.sync(); },
             [&] { bystander.sync(); }, [&] { bystander.fill(y.data(), 1, 3); },
             [&] { bystander.call([] {}); }, [&] { std::ignore = bystander.allocate(1); },
             [&] { const Queue another{device}; }, [&] { device.sync(); },
             [&] { std::ignore = device.memory(); }, [&] { download(survivor, y); }}) {
      EXPECT_TRUE(throws<DeviceError>(call, {"lost", "lose_device=2"}));
    }
    queue.deallocate(raw);
    EXPECT_TRUE(multiplies(survivor));
  });
}

}  // namespace
}  // namespace shoal::test
