// Memory that is released behind the user's own work in a stream.

#include "native/double.hpp"
#include "runtime/harness.hpp"

#include <cstdint>

namespace shoal::test {
namespace {

TEST(NativeBacklog, WaitsForTheUsersLaunchesOnALaneThatIsNotCurrent) {
  const Device device = Device::open("cuda:1");
  Queue queue{device, device.allocator()};
  Buffer<char> buffer{queue, 1};
  queue.fork(2);
  queue.revolve();
  auto& stream = *reinterpret_cast<FakeStream*>(queue.native<CudaContext>().stream());
  queue.revolve();
  queue.sync();
  stream.enqueue([] {});
  buffer = {};
  queue.pool().trim();
  EXPECT_GT(queue.pool().stats().reserved, 0);
  queue.sync();
  queue.pool().trim();
  EXPECT_EQ(queue.pool().stats().reserved, 0);
}

TEST(NativeBacklog, GrowsRatherThanWaitForAnAdoptedStreamThatStandsStill) {
  const Device device = Device::open("cuda:1");
  constexpr Index bytes = Index{2} << 20;
  FakeStream stream;
  Queue adopted = Queue::adopt(device, &stream, device.allocator());
  stream.enqueue([] {});
  for (int i = 0; i < 140; ++i) {
    const Buffer<char> temporary{adopted, bytes, MemoryKind::pinned};
  }
  const Pool pool = adopted.pool(MemoryKind::pinned);
  EXPECT_EQ(pool.stats().reserved, 140 * bytes);
  stream.run_to(SIZE_MAX);
  pool.trim();
  EXPECT_EQ(pool.stats().reserved, 0);
}

}  // namespace
}  // namespace shoal::test
