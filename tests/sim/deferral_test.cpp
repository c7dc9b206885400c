// Work on sim runs as late as it may.

#include "runtime/harness.hpp"

#include <cmath>

namespace shoal::test {
namespace {

/// A copy that nobody has waited for, into pageable memory that the test can watch.
class SimWork : public testing::Test {
 protected:
  SimWork() { queue.copy(x.data(), &arrived, 1); }

  double arrived = 0;
  Queue queue{Device::open("sim")};
  Buffer<double> x = filled(queue, 1, 7);
};

TEST_F(SimWork, RunsOnlyAtItsOwnQueuesSync) {
  Queue other{queue.device()};
  EXPECT_TRUE(multiplies(other));
  const Event unused = queue.record();
  other.wait(unused);
  EXPECT_FALSE(Gate{}.opens_soon());
  EXPECT_TRUE(std::isnan(arrived));
  queue.sync();
  EXPECT_EQ(arrived, 7);
}

TEST_F(SimWork, RunsNoFurtherThanTheEventThatIsWaitedFor) {
  double later = 0;
  const Event event = queue.record();
  queue.copy(x.data(), &later, 1);
  event.sync();
  EXPECT_FALSE(Gate{}.opens_soon());
  EXPECT_EQ(arrived, 7);
  EXPECT_TRUE(std::isnan(later));
  queue.sync();
}

TEST_F(SimWork, RunsWhenAnotherDeviceNeedsIt) {
  Queue host{Device::host()};
  host.wait(queue.record());
  host.sync();
  EXPECT_EQ(arrived, 7);
}

TEST_F(SimWork, IsNotReadyAtTheFirstPollButPollingGetsThere) {
  const Event event = queue.record();
  EXPECT_FALSE(event.ready());
  EXPECT_TRUE(eventually([&] { return event.ready(); }));
  EXPECT_EQ(arrived, 7);
}

TEST_F(SimWork, IsStartedUnpromptedByAHostFunction) {
  const Gate called;
  queue.call([=] { called.open(); });
  EXPECT_TRUE(called.wait());
  EXPECT_EQ(arrived, 7);
}

TEST_F(SimWork, IncludesTheBodiesOfOperations) {
  const Gate ran;
  queue.run("late", on_host([=](HostContext&) { ran.open(); }));
  EXPECT_FALSE(ran.opens_soon());
  queue.sync();
  EXPECT_TRUE(ran.wait());
}

TEST_F(SimWork, KeepsMemoryThatAnUndeclaredOperationMayUse) {
  queue.run("read", on_host([this, data = x.data()](HostContext&) { arrived += *data; }));
  x = {};
  x = filled(queue, 1, 100);
  queue.sync();
  EXPECT_EQ(arrived, 14);
}

}  // namespace
}  // namespace shoal::test
