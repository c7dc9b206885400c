// The Metal plugin's own logic, over a double of its driver.

#include "double.hpp"
#include "metal/timeline.hpp"
#include "runtime/harness.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <stdexcept>

namespace shoal::test {
namespace {

class Metal : public TwoQueues {};

/// Queues a pass that runs on the double's GPU.
void on_gpu(Queue& queue, const Action& pass) {
  queue.run(on_metal(
      [pass](MetalContext& context) { context.encoder()->commands->passes.push_back(pass); }));
}

/// The lane's command queue, which `native` would expose.
const MTL::CommandQueue& command_queue(Queue& queue) {
  const MTL::CommandQueue* found = nullptr;
  queue.run(on_metal([&](MetalContext& context) { found = context.command_queue(); }));
  queue.sync();
  return *found;
}

TEST(MetalTimeline, APointIsReachedWhenAllUpToItHaveEndedInAnyOrder) {
  metal::Timeline timeline;
  std::vector<std::size_t> order{0, 1, 2, 3, 4};
  std::uint64_t first = 1;
  for (bool more = true; more;
       more = std::ranges::next_permutation(order).found, first += order.size()) {
    std::vector<std::shared_ptr<const metal::Timeline::Point>> points;
    for (std::size_t i = 0; i < order.size(); ++i) {
      ASSERT_EQ(timeline.start(), first + i);
      points.push_back(timeline.latest());
    }
    for (auto next = order.begin(); next != order.end(); ++next) {
      const std::size_t lowest_pending = *std::min_element(next, order.end());
      for (std::size_t i = 0; i < order.size(); ++i) {
        ASSERT_EQ(timeline.time_of(*points[i]).has_value(), i < lowest_pending);
      }
      timeline.end(first + *next);
    }
    ASSERT_TRUE(timeline.time_of(*points.back()) && timeline.time_of(*timeline.latest()));
  }
}

TEST_F(Metal, SaysWhatItIsAndIsNeverTheBest) {
  EXPECT_EQ(device.support(Precision::fp64), Support::none);
  EXPECT_EQ(device.info().kernels, "CPU");
  EXPECT_EQ(device.info().warp_size, std::nullopt);
  EXPECT_EQ(device.memory().free, std::nullopt);
  EXPECT_TRUE(backends().back().untested_on_hardware);
  EXPECT_THROW((Buffer<char>{queue, Index{9} << 30}), OutOfMemory);  // longer than a buffer may be
  unsetenv("SHOAL_DEVICE");
  EXPECT_EQ(Device::best(), Device::host());
  setenv("SHOAL_DEVICE", "metal", 1);
}

TEST_F(Metal, EveryAddressInABufferHasABindingAndNoOtherDoes) {
  const auto context = queue.native<MetalContext>();
  std::vector<Buffer<char>> buffers;
  for (const MemoryKind kind : all_kinds) {
    buffers.emplace_back(queue, 1, kind);
    buffers.emplace_back(queue, 1 << 16, kind);
  }
  for (const Buffer<char>& buffer : buffers) {
    for (const Index offset : {Index{0}, buffer.size() / 2, buffer.size() - 1}) {
      const MetalBinding binding = context.binding(buffer.data() + offset);
      EXPECT_EQ(binding.buffer->contents, buffer.data());
      EXPECT_EQ(binding.offset, offset);
    }
  }
  const char* const gone = buffers.back().data();
  buffers.clear();
  queue.sync();
  device.pool(all_kinds.back()).trim();
  for (const void* address : std::initializer_list<const void*>{nullptr, &buffers, gone}) {
    EXPECT_TRUE(
        refused([&] { std::ignore = context.binding(address); }, {"not in memory of metal:0"}));
  }
}

TEST_F(Metal, HostWorkWaitsForTheGpuAndTheGpuForHostWork) {
  auto x = filled(queue, 1, 1);
  double* const value = x.data();
  const Gate gate;
  on_gpu(queue, [=] { std::ignore = gate.wait(), *value += 2; });
  on_gpu(queue, [=] { *value *= *value; });
  scal(queue, 10, column(value, 1));
  queue.call(trace.note(1));
  on_gpu(queue, [=] { *value += 5; });
  const Event end = queue.record();
  EXPECT_FALSE(gate.opens_soon() || end.ready());
  EXPECT_EQ(trace.steps(), Ints{});
  gate.open();
  EXPECT_EQ(download(queue, x), Doubles{95});
}

TEST_F(Metal, TheGpuIsGivenNothingThatWouldWaitForAnotherLane) {
  const MTL::CommandQueue& commands = command_queue(other);
  const Gate gate;
  on_gpu(queue, [gate, note = trace.note(1)] { std::ignore = gate.wait(), note(); });
  other.wait(queue.record());
  on_gpu(other, trace.note(2));
  EXPECT_FALSE(gate.opens_soon());
  EXPECT_EQ(commands.committed, 1);
  gate.open();
  other.sync();
  EXPECT_EQ(trace.steps(), (Ints{1, 2}));
}

TEST_F(Metal, BlasAloneCostsNoCommandBufferAndTheTraceSaysWhereItRan) {
  const MTL::CommandQueue& commands = command_queue(queue);
  const KernelLog kernels;
  EXPECT_TRUE(multiplies(queue));
  queue.record().sync();
  EXPECT_EQ(commands.committed, 1);
  EXPECT_EQ(kernels.all(), std::vector<std::string>(4, "the CPU's kernels, on shared buffers"));
}

TEST_F(Metal, OnlyAnAlignedCopyThatFillsABufferIsABlit) {
  const MTL::CommandQueue& commands = command_queue(queue);
  std::vector<char> bytes(64);
  std::iota(bytes.begin(), bytes.end(), 0);
  const auto source = uploaded(queue, bytes);
  struct Case {
    Index from, count, room;
    bool blit;
  };
  for (const Case each : {Case{4, 40, 40, true}, Case{4, 40, 44, false}, Case{2, 40, 40, false},
                          Case{4, 41, 41, false}}) {
    Buffer<char> target{queue, each.room};
    const int before = commands.blits;
    queue.copy(source.data() + each.from, target.data(), each.count);
    EXPECT_EQ(download(queue, target.data(), each.count),
              std::vector(&bytes[each.from], &bytes[each.from + each.count]));
    EXPECT_EQ(commands.blits - before, each.blit ? 1 : 0);
  }
}

TEST_F(Metal, AnAdoptedQueueIsFencedAtEachSyncAndHasNoCommandBuffer) {
  MTL::CommandQueue own{queue.native<MetalContext>().metal_device()};
  Queue adopted = Queue::adopt(device, &own);
  const int before = own.committed;
  adopted.sync();
  EXPECT_EQ(own.committed, before + 1);
  EXPECT_EQ(adopted.native<MetalContext>().command_queue(), &own);
  EXPECT_TRUE(refused([&] { adopted.native<MetalContext>().command_buffer(); }, {"on_metal"}));
  EXPECT_TRUE(refused([&] { Queue::adopt(device, nullptr); }, {"null"}));
}

TEST_F(Metal, ABodyThatThrowsLeavesTheChainWhole) {
  queue.run(on_metal([](MetalContext&) { throw Planted{3}; }));
  EXPECT_EQ(planted_in([&] { queue.sync(); }), 3);
  on_gpu(queue, trace.note(1));
  queue.sync();
  EXPECT_EQ(trace.steps(), Ints{1});
}

TEST(MetalFork, AChildCannotOpenWhatItsParentOnlyListed) {
  in_fresh_process([] {
    ASSERT_EQ(Device::count(DeviceType::metal), 1);
    in_child([] { EXPECT_TRUE(throws<Unavailable>([] { Device::open("metal"); }, {"fork()"})); });
  });
}

TEST(MetalFault, IsAnErrorAtEveryWaiterAndNoHang) {
  in_fresh_process(
      [] {
        Queue queue;
        Queue other;
        const Gate gate;
        on_gpu(queue, [=] { std::ignore = gate.wait(), throw std::runtime_error("page fault"); });
        on_gpu(queue, [] {});
        const Event event = queue.record();
        other.wait(event);
        gate.open();
        EXPECT_TRUE(throws<DeviceError>([&] { event.sync(); }, {"metal:0", "page fault"}));
        EXPECT_THROW(other.sync(), DeviceError);
        EXPECT_THROW(queue.sync(), DeviceError);
      },
      "");
}

}  // namespace
}  // namespace shoal::test
