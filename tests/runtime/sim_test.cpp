// What makes sim a discrete device: memory that the host cannot touch, and work that runs late.

#include "runtime/harness.hpp"

#include <sys/resource.h>

namespace shoal::test {
namespace {

/// Expects that the host dies of `touch`, on device memory that work has already used.
void expect_fault(const std::function<void(Queue&, volatile double*)>& touch) {
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  Queue queue{Device::open("sim")};
  Buffer<double> x = filled(queue, 5000, 1);
  scale(queue, 2, x.data(), x.size());
  EXPECT_EQ(download(queue, x), Doubles(5000, 2));
  EXPECT_DEATH(touch(queue, x.data()), "");
}

TEST(SimMemory, FaultsWhenTheHostReadsIt) {
  expect_fault([](Queue&, volatile double* x) { [[maybe_unused]] const double read = x[0]; });
}

TEST(SimMemory, FaultsWhenTheHostWritesIt) {
  expect_fault([](Queue&, volatile double* x) { x[4999] = 1; });
}

TEST(SimMemory, FaultsInAHostFunction) {
  expect_fault([](Queue& queue, volatile double* x) {
    queue.call([x] { x[0] = 1; });
    queue.sync();
  });
}

TEST(SimMemory, FaultsInWorkspace) {
  expect_fault([](Queue& queue, volatile double*) {
    volatile double* const scratch = queue.workspace<double>(1).data();
    *scratch = 1;
  });
}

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
  EXPECT_EQ(arrived, 0);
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
  EXPECT_EQ(later, 0);
  queue.sync();
}

TEST_F(SimWork, RunsWhenAnotherDeviceNeedsIt) {
  Queue host{Device::host()};
  host.wait(queue.record());
  host.sync();
  EXPECT_EQ(arrived, 7);
}

}  // namespace
}  // namespace shoal::test
