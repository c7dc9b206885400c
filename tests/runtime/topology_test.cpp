// Locality, on a made-up machine: two sockets that have the even and the odd CPUs, a NUMA node
// each, and a GPU each. Claiming that it is this machine lets binding reach the kernel.

#include "runtime/counting_allocator.hpp"
#include "runtime/harness.hpp"

#include <linux/mempolicy.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace shoal::test {
namespace {

enum class Claim { another_machine, this_machine };

void on_two_sockets(Claim claim, const Action& body) {
  in_fresh_process([&] {
    setenv("HWLOC_XMLFILE", TWO_SOCKETS_XML, 1);
    setenv("HWLOC_THISSYSTEM", claim == Claim::this_machine ? "1" : "0", 1);
    setenv("SHOAL_SIM", "devices=4,pci=0000:02:00.0+0000:83:00.0+0000:44:00.0", 1);
    body();
  });
}

Ints own_cpus() {
  cpu_set_t mask;
  EXPECT_EQ(sched_getaffinity(0, sizeof mask, &mask), 0);
  Ints cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &mask)) {
      cpus.push_back(cpu);
    }
  }
  return cpus;
}

TEST(Topology, GivesEachGpuItsSocket) {
  on_two_sockets(Claim::another_machine, [] {
    EXPECT_EQ(Device::open("sim:0").locality().numa_node, 0);
    EXPECT_EQ(Device::open("sim:0").locality().cpus, (Ints{0, 2, 4, 6}));
    EXPECT_EQ(Device::open("sim:1").locality().numa_node, 1);
    EXPECT_EQ(Device::open("sim:1").locality().cpus, (Ints{1, 3, 5, 7}));
    EXPECT_EQ(Device::open("sim:1").info().pci_bus_id, "0000:83:00.0");
  });
}

TEST(Topology, DoesNotGuessForAGpuThatIsNotInIt) {
  on_two_sockets(Claim::another_machine, [] {
    for (const char* name : {"sim:2", "sim:3"}) {
      EXPECT_EQ(Device::open(name).locality().numa_node, std::nullopt);
      EXPECT_EQ(Device::open(name).locality().cpus, Ints{});
    }
  });
}

TEST(Topology, GivesTheCpuItsCoresAndNoNodeOfSeveral) {
  on_two_sockets(Claim::another_machine, [] {
    EXPECT_EQ(Device::host().info().multiprocessors, 4);
    EXPECT_EQ(Device::host().locality().cpus.size(), 8U);
    EXPECT_EQ(Device::host().locality().numa_node, std::nullopt);
    EXPECT_FALSE(Device::open("sim:0").bind_thread());
  });
}

TEST(Topology, OfThisMachineIsTheAffinityMask) {
  in_fresh_process([] {
    const int cpu = own_cpus().back();
    cpu_set_t mask{};
    CPU_SET(cpu, &mask);
    ASSERT_EQ(sched_setaffinity(0, sizeof mask, &mask), 0);
    EXPECT_EQ(Device::host().locality().cpus, Ints{cpu});
    EXPECT_EQ(Device::host().info().multiprocessors, 1);
    EXPECT_TRUE(Device::host().locality().numa_node);
  });
}

TEST(Binding, ConfinesTheCallingThreadAlone) {
  on_two_sockets(Claim::this_machine, [] {
    const Ints before = own_cpus();
    on_threads(2, [&](int i) {
      const Device device = Device::open(DeviceId::sim(i));
      const Ints& near = device.locality().cpus;
      const bool bound = device.bind_thread();
      const Ints now = own_cpus();
      EXPECT_TRUE(bound ? std::ranges::includes(near, now) : now == before);
      EXPECT_TRUE(bound || std::ranges::find_first_of(near, before) == near.end());
    });
    EXPECT_EQ(own_cpus(), before);
  });
}

// The nodes that the calling thread prefers, as bits; 0 under the default policy.
unsigned long preferred_nodes() {
  std::array<unsigned long, 16> nodes{};
  int mode = 0;
  EXPECT_EQ(syscall(SYS_get_mempolicy, &mode, nodes.data(), 1024, nullptr, 0), 0);
  EXPECT_NE(mode, MPOL_BIND) << "a full node must not fail the allocation";
  return nodes[0];
}

TEST(PinnedMemory, IsMadeWhileTheThreadPrefersItsDevicesNode) {
  if (int mode = 0; syscall(SYS_get_mempolicy, &mode, nullptr, 0, nullptr, 0) != 0) {
    GTEST_SKIP() << "this kernel has no NUMA policies, or this container may not use them";
  }
  on_two_sockets(Claim::this_machine, [] {
    const Device device = Device::open("sim:0");
    const auto allocator = std::make_shared<CountingAllocator>(device);
    std::vector<unsigned long> preferred;
    allocator->before_allocation = [&](Index) { preferred.push_back(preferred_nodes()); };
    Queue queue{device, allocator};
    for (const MemoryKind kind : {MemoryKind::pinned, MemoryKind::device}) {
      std::ignore = Buffer<char>{queue, 1, kind};
    }
    EXPECT_EQ(preferred, (std::vector<unsigned long>{1, 0}));

    // The real machine may have no such node.
    Queue far{Device::open("sim:1")};
    EXPECT_EQ(download(far, filled(far, 10, 2, MemoryKind::pinned)), Doubles(10, 2));
    EXPECT_EQ(preferred_nodes(), 0U);
  });
}

TEST(Binding, OfTheMainThreadLeavesShoalsThreadsFree) {
  on_two_sockets(Claim::this_machine, [] {
    const Ints before = own_cpus();
    std::ignore = Device::open("sim:0").bind_thread();
    Queue{Device::host()}.call([&] { EXPECT_EQ(own_cpus(), before); });
  });
}

}  // namespace
}  // namespace shoal::test
