// Device names, the registry and the list of backends.

#include "runtime/harness.hpp"

#include <algorithm>
#include <climits>
#include <cstdint>
#include <set>
#include <sstream>
#include <unordered_set>

namespace shoal::test {
namespace {

constexpr std::array all_types{DeviceType::cpu,  DeviceType::reference, DeviceType::sim,
                               DeviceType::cuda, DeviceType::hip,       DeviceType::sycl,
                               DeviceType::metal};

static_assert(DeviceId{} == DeviceId::cpu());
static_assert(DeviceId::cuda(1) == DeviceId{DeviceType::cuda, 1});
static_assert(DeviceId::of<DeviceType::hip>(2) == DeviceId::hip(2));
static_assert(DeviceId::cpu(9) < DeviceId::cuda(0) && DeviceId::cuda(0) < DeviceId::cuda(1));
static_assert(DeviceId::cpu(std::int64_t{1} << 32).index == INT_MAX);

template <class... Errors>
constexpr bool are_errors = (std::derived_from<Errors, Error> && ...);
static_assert(std::derived_from<Error, std::runtime_error>);
static_assert(
    are_errors<InvalidArgument, Unavailable, Unsupported, OutOfMemory, DeviceError, Hazard>);

TEST(DeviceNames, PrintAsBackendAndIndex) {
  std::ostringstream out;
  out << DeviceId::cpu() << ' ' << DeviceId::reference() << ' ' << DeviceId::sim(1) << ' '
      << DeviceId::cuda(12) << ' ' << DeviceId::hip() << ' ' << DeviceId::sycl() << ' '
      << DeviceId::metal() << ' ' << DeviceType::cuda;
  EXPECT_EQ(out.str(), "cpu:0 reference:0 sim:1 cuda:12 hip:0 sycl:0 metal:0 cuda");
}

TEST(DeviceNames, ParseBackToTheirIds) {
  for (const DeviceType type : all_types) {
    EXPECT_EQ(DeviceId::parse(to_string(type)), DeviceId(type, 0));
    for (const int index : {0, 7, INT_MAX}) {
      EXPECT_EQ(DeviceId::parse(to_string(DeviceId{type, index})), DeviceId(type, index));
    }
  }
}

TEST(DeviceNames, IgnoreLetterCaseAndTakeRocmForHip) {
  EXPECT_EQ(DeviceId::parse("CUDA:1"), DeviceId::cuda(1));
  EXPECT_EQ(DeviceId::parse("Reference"), DeviceId::reference());
  EXPECT_EQ(DeviceId::parse("ROCm:3"), DeviceId::hip(3));
}

TEST(DeviceNames, EndWhereTheirViewEnds) {
  EXPECT_EQ(DeviceId::parse(std::string_view{"cuda:123"}.substr(0, 6)), DeviceId::cuda(1));
}

TEST(DeviceNames, AreRefusedIfMalformedWithWhatIsAccepted) {
  for (const char* name : {"", ":", ":0", "gpu", "cp", "cpux", "cpu0", "cpu:", "cpu:x", "cpu:0x",
                           "cpu:0:0", "cpu:1.5", "cpu:-1", "cpu,sim", "{}", "%s"}) {
    EXPECT_TRUE(refused([&] { Device::open(name); }, {name, "cuda"})) << name;
  }
  EXPECT_TRUE(refused([] { Device::open(std::string_view{"cpu\0:1", 6}); }));
}

TEST(DeviceNames, NeverWrapAroundToAnotherDevice) {
  EXPECT_TRUE(throws<Error>([] { Device::open("cpu:4294967296"); }));
  EXPECT_TRUE(throws<Error>([] { Device::open("cpu:18446744073709551616"); }));
  EXPECT_TRUE(throws<Unavailable>([] { Device::open(DeviceId::cpu(std::int64_t{1} << 32)); }));
}

TEST(DeviceIds, ServeAsKeys) {
  std::set<DeviceId> ordered;
  std::unordered_set<DeviceId> hashed;
  for (const DeviceType type : all_types) {
    for (const int index : {0, 1, 0, 1}) {
      ordered.insert({type, index});
      hashed.insert({type, index});
    }
  }
  EXPECT_EQ(ordered.size(), 2 * all_types.size());
  EXPECT_EQ(hashed.size(), 2 * all_types.size());
}

TEST(Registry, MakesOneDeviceForEachId) {
  EXPECT_TRUE(Device::open("CPU") == Device::host());
  EXPECT_TRUE(Device::open("sim:1") == Device::open(DeviceId::sim(1)));
  EXPECT_FALSE(Device::open("sim:0") == Device::open("sim:1"));
  EXPECT_EQ(Device::open("sim:1").id(), DeviceId::sim(1));
}

TEST(Registry, MakesOneDeviceWhenManyThreadsAskFirst) {
  in_fresh_process([] {
    const std::array ids{DeviceId::cpu(), DeviceId::reference(), DeviceId::sim(), DeviceId::sim(1)};
    std::array<const DeviceInfo*, 32> seen{};
    on_threads(int{seen.size()}, [&](int i) {
      if (i % 3 == 0) {
        EXPECT_FALSE(Device::all().empty());
      }
      seen[i] = &Device::open(ids[i % ids.size()]).info();
      EXPECT_EQ(backends().size(), all_types.size());
    });
    for (std::size_t i = 0; i < seen.size(); ++i) {
      EXPECT_EQ(seen[i], &Device::open(ids[i % ids.size()]).info());
    }
  });
}

TEST(Registry, RefusesANegativeIndexOrAnUnknownType) {
  for (const DeviceType type : all_types) {
    EXPECT_TRUE(refused([&] { Device::open({type, -1}); }, {"-1"})) << type;
  }
  EXPECT_TRUE(refused([] { Device::open(static_cast<DeviceType>(99)); }));
}

TEST(Registry, HasNoDevicePastTheLast) {
  for (const DeviceType type : all_types) {
    const DeviceId id{type, Device::count(type)};
    EXPECT_TRUE(throws<Unavailable>([&] { Device::open(id); }, {to_string(type)}));
  }
}

TEST(Registry, ListsEachDeviceOnceAndInOrder) {
  std::vector<DeviceId> ids;
  for (const Device& device : Device::all()) {
    ids.push_back(device.id());
  }
  EXPECT_EQ(std::adjacent_find(ids.begin(), ids.end(), std::greater_equal{}), ids.end());
  for (const DeviceId id : {DeviceId::cpu(), DeviceId::reference(), Device::best().id()}) {
    EXPECT_EQ(std::count(ids.begin(), ids.end(), id), 1) << id;
  }
}

TEST(Backends, AreUsableOrSayWhyNot) {
  const std::vector<BackendStatus> statuses = backends();
  ASSERT_EQ(statuses.size(), all_types.size());
  for (std::size_t i = 0; i < statuses.size(); ++i) {
    const BackendStatus& status = statuses[i];
    SCOPED_TRACE(status.type);
    EXPECT_EQ(status.type, all_types[i]);
    EXPECT_EQ(status.devices, Device::count(status.type));
    EXPECT_EQ(status.usable, status.devices > 0);
    EXPECT_EQ(status.usable, status.reason.empty());
    if (status.usable) {
      EXPECT_EQ(Device::open(status.type).id().type, status.type);
    } else {
      EXPECT_TRUE(throws<Unavailable>([&] { Device::open(status.type); }, {status.reason}));
    }
  }
}

TEST(Devices, DescribeThemselvesInOneLine) {
  for (const Device& device : peers()) {
    const std::string description = device.description();
    EXPECT_TRUE(mentions(description, {to_string(device.id())}));
    EXPECT_EQ(description.find('\n'), std::string::npos);
    EXPECT_FALSE(device.info().name.empty());
    EXPECT_FALSE(device.info().kernels.empty());
  }
}

TEST(Devices, NeverReportZeroOrNothingForUnknown) {
  for (const Device& device : peers()) {
    EXPECT_GT(device.info().threads.value_or(1), 0);
    EXPECT_NE(device.info().architecture.value_or("unknown"), "");
  }
}

using DeviceSync = TwoQueues;

TEST_F(DeviceSync, WaitsForEveryQueueAndLane) {
  const Gate returned;
  const auto before_the_return = [&] {
    EXPECT_FALSE(returned.opens_soon());
    trace.note(1)();
  };
  other.call(before_the_return);
  queue.fork(2);
  queue.revolve();
  queue.call(before_the_return);
  queue.revolve();
  device.sync();
  returned.open();
  EXPECT_EQ(trace.steps(), (Ints{1, 1}));
  queue.sync();
  other.sync();
}

TEST_F(DeviceSync, CompletesWorkThatNothingElseAskedFor) {
  const Buffer<double> x = filled(queue, 100, 3, MemoryKind::pinned);
  device.sync();
  EXPECT_EQ(x.data()[99], 3);
}

TEST_F(DeviceSync, DoesNotWaitForAnotherDevice) {
  Queue elsewhere{Device::open("sim:1") == device ? Device::host() : Device::open("sim:1")};
  const Hold hold{elsewhere};
  queue.call(trace.note(1));
  device.sync();
  EXPECT_EQ(trace.steps(), Ints{1});
}

}  // namespace
}  // namespace shoal::test
