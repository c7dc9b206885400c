// What a device says of itself and of memory.

#include "runtime/harness.hpp"

#include <cstdlib>
#include <fstream>
#include <iterator>
#include <limits>
#include <list>

namespace shoal::test {
namespace {

constexpr Index mebibyte = Index{1} << 20;

static_assert(ComputeCapability{8, 6}.number() == 86 && ComputeCapability{12, 0}.number() == 120);
static_assert(ComputeCapability{8, 9} < ComputeCapability{9, 0});

TEST(Info, HasNoZeroWhereItDoesNotKnow) {
  for (const Device device : peers()) {
    const DeviceInfo& info = device.info();
    for (const auto& count : {info.multiprocessors, info.warp_size, info.warps_per_multiprocessor,
                              info.max_threads_per_block, info.total_warps()}) {
      EXPECT_GT(count.value_or(1), 0) << device.id();
    }
    EXPECT_GT(info.shared_memory_per_block.value_or(1), 0);
    EXPECT_GT(info.allocation_granularity.value_or(1), 0);
    EXPECT_NE(info.pci_bus_id, "");
  }
}

TEST(Info, GivesTheCpuNoneOfAGpusProperties) {
  const DeviceInfo& info = Device::host().info();
  EXPECT_FALSE(info.compute_capability || info.warp_size || info.total_warps() ||
               info.max_threads_per_block || info.shared_memory_per_block || info.pci_bus_id);
}

TEST(Info, TotalsTheWarps) {
  DeviceInfo info;
  info.multiprocessors = 132;
  EXPECT_EQ(info.total_warps(), std::nullopt);
  info.warps_per_multiprocessor = 64;
  EXPECT_EQ(info.total_warps(), 8448);
}

#ifdef __x86_64__
TEST(Support, AgreesWithWhatTheKernelSaysOfTheCpu) {
  std::ifstream file("/proc/cpuinfo");
  const std::string text{std::istreambuf_iterator<char>(file), {}};
  const auto has = [&](const std::string& flag) {
    return text.find(' ' + flag + ' ') != std::string::npos ||
           text.find(' ' + flag + '\n') != std::string::npos;
  };
  const auto accelerated = [](Precision precision) {
    return Device::host().support(precision) == Support::accelerated;
  };
  ASSERT_TRUE(has("sse2"));
  EXPECT_EQ(accelerated(Precision::fp64), has("avx2"));
  EXPECT_EQ(accelerated(Precision::fp16), has("avx512_fp16"));
  EXPECT_EQ(accelerated(Precision::bf16), has("avx512_bf16"));
  EXPECT_EQ(accelerated(Precision::int8), has("avx512_vnni") || has("avx_vnni"));
  EXPECT_EQ(Device::host().info().matrix_units, has("amx_tile"));
  EXPECT_EQ(Device::host().support(Precision::fp8), Support::none);
}
#endif

TEST(Support, RefusesWhatIsNoPrecision) {
  EXPECT_NE(Device::best().support(Precision::fp32), Support::none);
  EXPECT_TRUE(refused([] { std::ignore = Device::best().support(Precision{6}); }, {"6", "fp64"}));
}

TEST(MemoryQuery, GivesFreeWithinTotal) {
  for (const Device device : peers()) {
    const MemoryInfo memory = device.memory();
    ASSERT_TRUE(memory.free && memory.total);
    EXPECT_GT(*memory.free, 0);
    EXPECT_LE(*memory.free, *memory.total);
  }
}

TEST(MemoryQuery, LeavesUnknownWhatTheDeviceDoesNotReport) {
  in_fresh_process([] {
    setenv("SHOAL_SIM", "reports_free=off,memory=64M", 1);
    const Device device = Device::open("sim");
    EXPECT_EQ(device.memory().free, std::nullopt);
    EXPECT_EQ(device.memory().total, 64 * mebibyte);
    EXPECT_EQ(device.estimate_fit({mebibyte}).available, std::nullopt);
    EXPECT_EQ(device.estimate_fit({mebibyte}).fit, Fit::unknown);
    EXPECT_EQ(device.estimate_fit({65 * mebibyte}).fit, Fit::no);
    EXPECT_EQ(device.info().compute_capability, std::nullopt);
    EXPECT_EQ(device.locality().numa_node, std::nullopt);
    EXPECT_TRUE(device.locality().cpus.empty());
    EXPECT_FALSE(device.bind_thread());
  });
}

TEST(FitEstimates, ApplyTheGranularityAndForetellTheOutcome) {
  in_fresh_process([] {
    setenv("SHOAL_SIM", "memory=16M", 1);
    const Device device = Device::open("sim");
    EXPECT_EQ(device.estimate_fit({1, 0, mebibyte, mebibyte + 1}).needed, 256 + 3 * mebibyte);

    std::vector<Index> sizes(8, mebibyte + 1);
    EXPECT_EQ(device.estimate_fit(sizes).fit, Fit::yes);
    sizes.push_back(1);
    EXPECT_EQ(device.estimate_fit(sizes).fit, Fit::no);

    Queue queue{device};
    std::vector<Buffer<char>> buffers;
    while (buffers.size() < 8) {
      buffers.emplace_back(queue, mebibyte + 1);
    }
    EXPECT_EQ(device.memory().free, 0);
    EXPECT_TRUE(throws<OutOfMemory>([&] { const Buffer<char> more{queue, 1}; }));

    buffers.clear();  // cached memory is not free, but it is available
    EXPECT_EQ(device.memory().free, 0);
    EXPECT_EQ(device.estimate_fit({16 * mebibyte}).fit, Fit::yes);
    EXPECT_EQ((Buffer<char>{queue, 16 * mebibyte}.size()), 16 * mebibyte);
  });
}

TEST(FitEstimates, KeepToThePoolsLimit) {
  const Device device = Device::best();
  device.pool().set_limit(4 * mebibyte);
  EXPECT_EQ(device.estimate_fit(std::list<unsigned>{2U << 20U, 2U << 20U}).fit, Fit::yes);
  EXPECT_EQ(device.estimate_fit({4 * mebibyte, 1}).fit, Fit::no);
  EXPECT_EQ(device.estimate_fit({1}).available, 4 * mebibyte);
  device.pool().set_limit(std::nullopt);
}

TEST(FitEstimates, NeitherOverflowNorTakeANegativeSize) {
  constexpr Index most = std::numeric_limits<Index>::max();
  const FitEstimate estimate = Device::best().estimate_fit({most, most / 2, most / 2, 5});
  EXPECT_EQ(estimate.needed, most);
  EXPECT_EQ(estimate.fit, Fit::no);
  EXPECT_TRUE(
      refused([] { std::ignore = Device::best().estimate_fit({1, -7}); }, {"size 1", "-7"}));
}

TEST(Owners, AreKnownForEveryByteOfALiveBuffer) {
  for (const Device device : peers()) {
    Queue queue{device};
    for (const MemoryKind kind : all_kinds) {
      Buffer<char> buffer{queue, 1000, kind};
      const char* const data = buffer.data();
      for (const char* address : {data, data + 999}) {
        const auto owner = owner_of(address);
        ASSERT_TRUE(owner);
        EXPECT_EQ(owner->device, device);
        EXPECT_EQ(owner->kind, kind);
      }
      buffer = {};
      EXPECT_FALSE(owner_of(data));
    }
  }
}

TEST(Owners, AreNobodyForPageableMemory) {
  const Doubles heap(10);
  const int stack = 0;
  EXPECT_FALSE(owner_of(heap.data()) || owner_of(&stack) || owner_of(nullptr));
}

TEST(Owners, AreKnownForADevicesMemoryFromOutsideThePools) {
  const Device device = Device::open("sim:1");
  void* memory = device.allocator()->allocate(100, MemoryKind::unified);
  ASSERT_TRUE(owner_of(memory));
  EXPECT_EQ(owner_of(memory)->device, device);
  EXPECT_EQ(owner_of(memory)->kind, MemoryKind::unified);
  device.allocator()->deallocate(memory, 100, MemoryKind::unified);
  EXPECT_FALSE(owner_of(memory));
}

TEST(Access, IsGrantedWhereBlasWorksAndNowhereElse) {
  for (const Device owner : peers()) {
    Queue home{owner};
    for (const MemoryKind kind : all_kinds) {
      Buffer<double> x = filled(home, 1, 1, kind);
      home.sync();
      for (const Device user : peers()) {
        Queue queue{user};
        const bool works = !throws<Hazard>([&] { scale(queue, 2, x.data(), 1); });
        EXPECT_EQ(user.can_access(x.data()), works) << user.id() << " on " << owner.id();
        EXPECT_EQ(user.can_access(owner, kind), works) << user.id() << " on " << owner.id();
      }
    }
  }
}

TEST(Access, ToPageableMemoryIsTheHostsAlone) {
  const double x = 0;
  for (const Device device : peers()) {
    EXPECT_EQ(device.can_access(&x), shares_host_memory(device));
    EXPECT_FALSE(device.can_access(nullptr));
  }
}

TEST(DeviceGuards, NestAndBindOneThread) {
  const Device first = Device::open("sim:0");
  const Device second = Device::open("sim:1");
  {
    const DeviceGuard outer{second};
    EXPECT_TRUE(second.is_current() && !first.is_current());
    {
      const DeviceGuard inner{first};
      const DeviceGuard other_backend{Device::host()};
      EXPECT_TRUE(first.is_current() && Device::host().is_current());
    }
    EXPECT_TRUE(second.is_current());
    on_threads(1, [&](int) { EXPECT_FALSE(second.is_current()); });
  }
  EXPECT_TRUE(first.is_current());
}

TEST(DeviceGuards, AreNotNeededForShoalsOwnCalls) {
  Queue queue{Device::open("sim:1")};
  EXPECT_TRUE(multiplies(queue));
  queue.device().pool().trim();
  EXPECT_TRUE(Device::open("sim:0").is_current());
}

}  // namespace
}  // namespace shoal::test
