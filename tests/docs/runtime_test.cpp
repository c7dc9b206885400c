#include "docs/fixture.hpp"

#include <atomic>
#include <iostream>
#include <span>

namespace shoal::test {
namespace {

constexpr int n = 4;

// Only a CUDA device would call it.
// NOLINTNEXTLINE(readability-identifier-naming)
void cublasDaxpy(cublasContext*, int, const double*, const double*, int, double*, int) { FAIL(); }

TEST_F(Docs, TheBestDevice) {
  testing::internal::CaptureStdout();
#include "devices/devices.cpp"
  EXPECT_THAT(testing::internal::GetCapturedStdout(), testing::StartsWith(to_string(device.id())));
#include "devices/the-current-device.cpp"
  EXPECT_TRUE(device.is_current());
}

TEST_F(Docs, Memory) {
  const int bytes = 100;
#include "memory/memory.cpp"
  EXPECT_EQ(owner_of(staging.data())->kind, MemoryKind::pinned);
  EXPECT_FALSE(owner_of(raw));
}

TEST(DocsWithoutAQueue, Allocators) {
  const Device device = Device::best();
#include "memory/allocators.cpp"
  testing::internal::CaptureStderr();
  const Buffer<double> x{queue, 32};
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "256 bytes\n");
  device.pool().set_allocator(nullptr);
}

TEST_F(Docs, StandardContainers) {
  const std::span x(filled(n, 1), n);
  {
#include "memory/standard-containers.cpp"
  }
  EXPECT_THAT(fetch(x.data(), n), Each(0));
}

TEST_F(Docs, CustomOperations) {
  const double a = 2;
  const double* const x = filled(n, 3);
  double* const y = filled(n, 1);
#include "operations/custom-operations.cpp"
  EXPECT_THAT(fetch(y, n), Each(7));

  const auto host_body = [=](HostContext&) { y[0] += 1; };
  const auto cuda_body = [](CudaContext&) {};
#include "operations/custom-operations-2.cpp"
  EXPECT_THAT(fetch(y, 2), ElementsAre(8, 7));
}

TEST(DocsWithoutAQueue, AQueue) {
  std::vector<double> host(n), reported;
  const auto report = [&](const std::vector<double>& values) { reported = values; };
#include "queues/queues.cpp"
  EXPECT_THAT(reported, ElementsAre(1, 1, 1, 1));
#include "queues/immediate-mode.cpp"
  now.fill(host.data(), n, 2);
  EXPECT_THAT(host, Each(2));
}

TEST_F(Docs, Events) {
  Queue producer;
  Queue& consumer = queue;
  Buffer<double> x{producer, n}, y{consumer, n};
#include "queues/events.cpp"
  EXPECT_THAT(fetch(y.data(), n), Each(1));
}

TEST_F(Docs, Lanes) {
  struct Job {
    Matrix<double> a, b, c;
  };
  std::vector<Job> jobs(6);
  for (Job& job : jobs) {
    job = {square(2, 2), square(2, 3), square(2, 0)};
  }
#include "queues/lanes.cpp"
  for (const Job& job : jobs) {
    EXPECT_THAT(fetch(job.c.data, 4), Each(12));
  }
}

TEST_F(Docs, Plans) {
  const auto L = square(1, 2), X = square(1, 1), B = square(1, 22), D = square(1, 2);
  const int steps = 2;
#include "queues/plans.cpp"
  EXPECT_THAT(fetch(B.data, 1), ElementsAre(4));
}

TEST_F(Docs, TimingAndObservers) {
  const auto A = square(n, 1), B = square(n, 1), C = square(n, 0);
#include "tracing/observers.cpp"
#include "tracing/timing.cpp"
  EXPECT_GE(time.count(), 0);
  EXPECT_EQ(counter->flops, 2 * n * n * n);
}

}  // namespace
}  // namespace shoal::test
