// Programs that are legal, however they look. None may raise an alarm.

#include "sim/fixture.hpp"

#include <future>

namespace shoal::test {
namespace {

class HostFunctions : public Sim {
 protected:
  /// Queues a host function that runs only after all that `later` does.
  testing::AssertionResult passes_with(const Action& function, const Action& later) {
    return passes([&] {
      const Hold hold{first};
      first.call(function);
      later();
    });
  }

  Queue third{device};
  Queue now{Device::host(), Mode::immediate};
};

TEST_F(HostFunctions, MayUseOtherQueuesAtTheirOwnPlaceInTheOrder) {
  first.fill(x.data(), 1, 2.0);
  EXPECT_TRUE(passes_with([&] { scale(third, 3, x.data(), 1), third.sync(); },
                          [&] {
                            scale(first, 5, x.data(), 1);
                            second.wait(first.record());
                            scale(second, 7, x.data(), 1);
                          }));
  EXPECT_EQ(download(first, x.data(), 1), Doubles{210});
}

TEST_F(HostFunctions, MayWriteWhatLaterCallsRead) {
  Buffer<double> y{first, 2};
  EXPECT_TRUE(passes_with([&] { third.fill(y.data(), 1, 3.0), third.sync(); },
                          [&] {
                            scale(first, 2, y.data(), 1);
                            first.copy(y.data(), y.data() + 1, 1);
                          }));
  EXPECT_TRUE(passes([&] { scale(first, 2, y.data(), 2); }));
  EXPECT_EQ(download(first, y), Doubles(2, 12));

  Buffer<double> brief{first, 1};
  EXPECT_TRUE(passes_with([&, data = brief.data()] { third.fill(data, 1, 3.0), third.sync(); },
                          [&] { scale(first, 2, brief.data(), 1), brief = {}; }));
  Buffer<double> blind{first, 1};
  EXPECT_TRUE(passes_with([&] { third.run(on_host([](HostContext&) {})), third.sync(); },
                          [&] { scale(first, 2, blind.data(), 1); }));

  Buffer<double> z{first, 1};
  EXPECT_FALSE(passes_with([] {}, [&] { scale(first, 2, z.data(), 1); })) << "one that does not";
}

TEST_F(HostFunctions, MayUseMemoryThatIsReleasedBehindThem) {
  for (const MemoryKind kind : all_kinds) {
    Buffer<double> y = filled(first, 1, 4, kind);
    double seen = 0;
    EXPECT_TRUE(passes_with(
        [&, data = y.data()] { scale(third, 2, data, 1), seen = download(third, data, 1)[0]; },
        [&] { y = {}, y = filled(first, 1, 100, kind); }));
    EXPECT_EQ(seen, 8);
  }
}

TEST_F(HostFunctions, MayWaitThroughAThirdQueueForWhatAnotherThreadHasSynced) {
  second.fill(x.data(), 1, 2.0);
  EXPECT_TRUE(passes_with([&, filled = second.record()] { third.wait(filled), third.sync(); },
                          [&] { first.fill(x.data(), 1, 3.0), second.sync(); }));
}

TEST_F(HostFunctions, MayStartThreadsThatCompute) {
  Buffer<double> y = filled(first, 1, 4, MemoryKind::pinned);
  EXPECT_TRUE(passes_with(
      [&] { std::async(std::launch::async, [&] { scale(now, 2, y.data(), 1); }).get(); }, [] {}));
  EXPECT_EQ(*y.data(), 8);
}

TEST_F(HostFunctions, MayOwnABufferThoughTheyAreSkipped) {
  Buffer<double> y = filled(first, 1, 1);
  second.wait(first.record());
  second.call(failing(3));
  second.copy(y.data(), x.data(), 1);
  second.call([kept = std::move(y)] {});
  EXPECT_EQ(planted_in([&] { second.sync(); }), 3);
}

TEST(EventsFromBeforeSim, StillOrderTheSourceOfACopy) {
  in_fresh_process([] {
    double value = 0;
    Queue host{Device::host()};
    const Hold hold{host};
    host.call([&] { value = 5; });
    const Event written = host.record();
    Queue queue{Device::open("sim")};
    Buffer<double> y{queue, 1};
    queue.wait(written);
    queue.copy(&value, y.data(), 1);
    hold.release();
    EXPECT_EQ(download(queue, y), Doubles{5});
  });
}

using Unusual = Sim;

// Observers are told of a call after sim, and before its lane gets it.
TEST_F(Unusual, AnotherThreadMaySyncTheDeviceInTheMiddleOfACall) {
  struct Interrupter : Observer {
    void submitted(const OperationRecord&) override {
      on_threads(1, [](int) { Device::open("sim:0").sync(); });
    }
  };
  double value = 5;
  EXPECT_TRUE(passes([&] {
    {
      const Observation observation{std::make_shared<Interrupter>()};
      first.copy(x.data(), &value, 1);
    }
    first.copy(&value, x.data() + 1, 1);
  }));
  EXPECT_EQ(value, 1);
}

TEST_F(Unusual, ASlabMayBeSharedBetweenAQueueAndItsOwner) {
  auto* const slab = static_cast<double*>(device.allocator()->allocate(4096, MemoryKind::device));
  {
    Queue own{device, std::make_shared<BumpAllocator>(slab)};
    const Buffer<double> y = filled(own, 8, 1);
    EXPECT_TRUE(passes([&] { first.fill(slab + 100, 412, 2.0); }));
  }
  EXPECT_TRUE(passes([&] { first.fill(slab, 512, 3.0); }));
  EXPECT_TRUE(caught([&] { first.fill(slab, 513, 3.0); }, {"out of bounds", "allocator of sim:0"}));
  device.allocator()->deallocate(slab, 4096, MemoryKind::device);
}

// ThreadSanitizer has mappings of its own for each of them.
#ifndef __SANITIZE_THREAD__
TEST_F(Unusual, ABatchMaySpanMoreBuffersThanAProcessHasMappings) {
  Queue own{device, device.allocator()};
  std::vector<Buffer<double>> buffers;
  std::vector<double*> outputs;
  while (outputs.size() < 40000) {
    outputs.push_back(buffers.emplace_back(own, 1).data());
  }
  gemm(own, 3, at(0, 1, 1), at(0, 1, 1), 0, gathered(at(0, 1, 1), outputs));
  EXPECT_EQ(download(own, buffers.back()), Doubles{3});
}
#endif

}  // namespace
}  // namespace shoal::test
