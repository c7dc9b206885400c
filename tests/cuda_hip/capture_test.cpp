// Shoal beside a user who captures streams into graphs. These run against the double, and on a real
// card.

#include "runtime/harness.hpp"
#include "vendor_test.hpp"

namespace shoal::test {
namespace {

class Capture : public TwoQueues {
 protected:
  DeviceGuard guard{device};
  UsersStream stream;
};

TEST_F(Capture, OfAnotherStreamNeitherHindersShoalNorIsSpoiled) {
  const GlobalCapture capture{stream.get()};
  on_threads(1, [&](int) {
    EXPECT_TRUE(multiplies(queue));
    auto x = filled(queue, 77'777, 1, MemoryKind::pinned);
    const Plan plan = queue.plan([&] { scal(queue, 2, column(x.data(), 2)); });
    const Event start = queue.record();
    queue.run(plan);
    const Event end = queue.record();
    EXPECT_TRUE(eventually([&] { return end.ready(); }));
    EXPECT_EQ(x.span()[1], 2);
    EXPECT_GE(elapsed(start, end).count(), 0);
  });
  EXPECT_TRUE(multiplies(other));
}

TEST_F(Capture, OfAQueuesOwnStreamIsRefusedAndLeftUnspoiled) {
  Queue adopted = Queue::adopt(device, stream.get());
  for (Queue* captured : {&adopted, &queue}) {
    auto x = filled(*captured, 2, 1);
    const auto items = strided(column(x.data(), 1), 1, 2);
    const Plan plan = captured->plan([&] { scal(*captured, 5, items); });
    cudaStream_t native = stream_of(captured->native<VendorContext>());
    const std::vector<Action> calls{
        [&] { scal(*captured, Doubles{2, 3}, items); }, [&] { captured->run(plan); },
        [&] { std::ignore = captured->record(); }, [&] { captured->sync(); }};
    for (const Action& call : calls) {
      const GlobalCapture capture{native};
      EXPECT_TRUE(refused(call, {"being captured"}));
    }
    EXPECT_EQ(download(*captured, x), (Doubles{1, 1}));
  }
  const GlobalCapture capture{stream.get()};
  EXPECT_TRUE(refused([&] { Queue::adopt(device, stream.get()); }, {"being captured"}));
}

}  // namespace
}  // namespace shoal::test
