// Observers, and the time between events.

#include "runtime/harness.hpp"

#include <algorithm>
#include <complex>
#include <mutex>

namespace shoal::test {
namespace {

using Clock = std::chrono::steady_clock;

struct Recorder : Observer {
  void allocated(const AllocationRecord& record) override { add(allocations, record); }
  void released(const AllocationRecord& record) override { add(releases, record); }
  void submitted(const OperationRecord& record) override { add(submissions, record); }
  void completed(const OperationRecord& record, const Completion& completion) override {
    add(completions, {record.id, completion});
  }

  template <class T>
  void add(std::vector<T>& list, const T& entry) {
    const std::lock_guard lock{mutex};
    list.push_back(entry);
  }

  std::mutex mutex;
  std::vector<AllocationRecord> allocations;
  std::vector<AllocationRecord> releases;
  std::vector<OperationRecord> submissions;
  std::vector<std::pair<std::uint64_t, Completion>> completions;
};

class Observers : public TwoQueues {
 protected:
  Buffer<double> x = [&] {
    Buffer<double> ones = filled(queue, 10000, 1);
    queue.sync();
    return ones;
  }();
  std::shared_ptr<Recorder> seen = std::make_shared<Recorder>();
  Observation observation{seen};

  [[nodiscard]] Matrix<double> at(Index offset, Index rows, Index cols) {
    return col_major(x.data() + offset, rows, cols);
  }
};

TEST_F(Observers, HearOfEverySortOfAllocationAndItsRelease) {
  const std::uint32_t line = __LINE__ + 2;
  {
    const Buffer<int> buffer{queue, 25, MemoryKind::pinned};
    ASSERT_EQ(seen->allocations.size(), 1U);
    const AllocationRecord& record = seen->allocations[0];
    EXPECT_EQ(record.device, device.id());
    EXPECT_EQ(record.kind, MemoryKind::pinned);
    EXPECT_EQ(record.data, buffer.data());
    EXPECT_EQ(record.bytes, 100);
    EXPECT_EQ(record.queue, queue.id());
    EXPECT_EQ(record.where.line(), line);
    EXPECT_TRUE(seen->releases.empty());
  }
  queue.deallocate(queue.allocate(7));
  std::ignore = Queue{device}.workspace<char>(9);
  MemoryResource resource{queue};
  resource.deallocate(resource.allocate(11), 11);
  std::vector<Index> sizes;
  for (const AllocationRecord& record : seen->releases) {
    sizes.push_back(record.bytes);
  }
  EXPECT_EQ(sizes, (std::vector<Index>{100, 7, 9, 11}));
}

TEST_F(Observers, HearOfEverySortOfWorkInOrder) {
  Doubles host(3);
  queue.set_name("solver");
  const auto before = Clock::now();
  const std::uint32_t line = __LINE__ + 1;
  queue.fill(x.data(), 5, 2.0);
  queue.copy(x.data(), host.data(), 3);
  gemm(queue, 1, at(0, 2, 4), at(100, 4, 3), 0, at(200, 2, 3));
  queue.call([] {});
  queue.run(on_any_device("mine", [] {}));
  queue.sync();

  const std::vector<std::pair<OperationKind, std::string>> expected{
      {OperationKind::fill, "fill"},
      {OperationKind::copy, "copy"},
      {OperationKind::blas, "gemm"},
      {OperationKind::host_function, "call"},
      {OperationKind::custom, "mine"}};
  ASSERT_EQ(seen->submissions.size(), expected.size());
  ASSERT_EQ(seen->completions.size(), expected.size());
  auto time = before;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const OperationRecord& record = seen->submissions[i];
    const auto& [id, completion] = seen->completions[i];
    EXPECT_EQ(std::pair(record.kind, record.name), expected[i]);
    EXPECT_EQ(record.where.line(), line + i);
    EXPECT_EQ(record.queue_name, "solver");
    EXPECT_FALSE(record.kernel.empty());
    EXPECT_EQ(id, record.id);
    EXPECT_FALSE(completion.failed);
    EXPECT_TRUE(time <= completion.start && completion.start <= completion.end);
    time = completion.end;
  }
  EXPECT_LE(time, Clock::now());
  EXPECT_EQ(seen->submissions[0].bytes, 40);
  EXPECT_EQ(seen->submissions[1].from, device.id());
  EXPECT_EQ(seen->submissions[1].to, std::nullopt);
}

TEST_F(Observers, GetTheCallersShapesAndTheFlops) {
  const auto last = [&] {
    const OperationRecord& record = seen->submissions.back();
    return std::tuple{record.shapes, record.items, record.flops};
  };
  using Expected = std::tuple<std::string, Index, double>;
  gemm(queue, 1, at(0, 2, 4), at(100, 4, 3), 0, strided(at(200, 2, 3), 6, 10));
  EXPECT_EQ(last(), Expected("double m=2 n=3 k=4", 10, 480));
  trsm(queue, Side::right, Uplo::upper, Diag::unit, 1, at(0, 3, 3), at(100, 5, 3));
  EXPECT_EQ(last(), Expected("double m=5 n=3 k=3", 1, 45));
  syr2k(queue, Uplo::lower, 1, at(0, 3, 2), at(50, 3, 2), 0, at(100, 3, 3));
  EXPECT_EQ(last(), Expected("double m=3 n=3 k=2", 1, 48));
  gemm(queue, 1, {at(0, 2, 1), at(0, 2, 5), at(0, 3, 1)}, {at(0, 1, 2), at(0, 5, 2), at(0, 1, 2)},
       0, summed(std::vector{at(100, 2, 2), at(200, 3, 2)}, {0, 0, 1}));
  EXPECT_EQ(last(), Expected("double m=2..3 n=2 k=1..5", 2, 60));
  const auto z = col_major(reinterpret_cast<std::complex<double>*>(x.data()), 2, 4);
  gemm(queue, 1, z.block(0, 0, 2, 2), z.block(0, 0, 2, 2), 0, z.block(0, 2, 2, 2));
  EXPECT_EQ(last(), Expected("complex<double> m=2 n=2 k=2", 1, 64));
}

TEST_F(Observers, HearOfAPlansCallsAtEachRunWithTheirLanes) {
  const Plan plan = queue.plan([&] {
    queue.fork(2);
    queue.fill(x.data(), 1, 0);
    queue.revolve();
    queue.fill(x.data() + 1, 1, 0);
    queue.join();
  });
  EXPECT_TRUE(seen->submissions.empty());
  queue.run(plan);
  queue.run(plan);
  queue.sync();
  std::vector<Index> lanes;
  for (const OperationRecord& record : seen->submissions) {
    lanes.push_back(record.lane);
  }
  EXPECT_EQ(lanes, (std::vector<Index>{0, 1, 0, 1}));
  EXPECT_EQ(seen->completions.size(), 4U);
}

TEST_F(Observers, HearOfFailedAndSkippedWork) {
  for (const Mode mode : {Mode::asynchronous, Mode::immediate}) {
    Queue own{device, mode};
    seen->completions.clear();
    EXPECT_EQ(planted_in([&] {
                own.fill(x.data(), 1, 0);
                own.run(on_any_device("fails", failing(2)));
                own.fill(x.data(), 1, 0);
                own.call([] {});
                own.sync();
              }),
              2);
    // Skipped work ends at once, which may be before a device has finished what came first.
    std::ranges::sort(seen->completions, {}, [](const auto& entry) { return entry.first; });
    Ints failed;
    for (const auto& [id, completion] : seen->completions) {
      failed.push_back(completion.failed ? 1 : 0);
    }
    EXPECT_EQ(failed, (mode == Mode::immediate ? Ints{0, 1} : Ints{0, 1, 1, 1}));
  }
}

TEST_F(Observers, HearTheEndOfWhatTheySawBeginAndNothingElse) {
  Buffer<char> watched{queue, 1};
  x = {};
  const Hold hold{queue};
  observation = {};
  queue.call([] {});
  std::ignore = Buffer<char>{queue, 1};
  hold.release();
  queue.sync();
  watched = {};
  EXPECT_EQ(seen->submissions.size(), 1U);
  EXPECT_EQ(seen->completions.size(), 1U);
  EXPECT_EQ(seen->allocations.size(), 1U);
  EXPECT_EQ(seen->releases.size(), 1U);
  EXPECT_EQ(seen.use_count(), 1);
}

TEST(ObserverFailures, AreLoggedAndHarmNothing) {
  struct Thrower : Observer {
    void completed(const OperationRecord&, const Completion&) override { throw Error{"full"}; }
  };
  EXPECT_TRUE(refused([] { const Observation observation{nullptr}; }, {"null"}));
  in_fresh_process(
      [] {
        const Observation observation{std::make_shared<Thrower>()};
        Queue queue;
        EXPECT_TRUE(multiplies(queue));
      },
      "an observer threw: full");
}

TEST(QueueNames, DefaultToTheirUniqueIds) {
  Queue first;
  const Queue second;
  EXPECT_LT(first.id(), second.id());
  EXPECT_EQ(second.name(), "queue " + std::to_string(second.id()));
  first.set_name("halo");
  EXPECT_EQ(first.name(), "halo");
}

using Elapsed = TwoQueues;

// Only bounds that hold on any machine: a sleep is never short, and no part outlasts the whole.
TEST_F(Elapsed, IsTheTimeBetweenTheWorkAndNotTheCalls) {
  using namespace std::chrono_literals;
  const auto before = Clock::now();
  const Event start = queue.record();
  keep_busy(queue, 20ms);
  const Event middle = queue.record();
  Queue host{Device::host(), Mode::immediate};
  host.wait(middle);
  const Event end = host.record();

  EXPECT_GE(elapsed(start, middle), 20ms);
  EXPECT_GE(elapsed(start, end), elapsed(start, middle));
  EXPECT_LE(elapsed(start, end), Clock::now() - before);
  EXPECT_EQ(elapsed(middle, start), -elapsed(start, middle));
}

TEST_F(Elapsed, NeedsRecordedEventsAndThrowsTheirFailure) {
  const Event start = queue.record();
  EXPECT_TRUE(refused([&] { std::ignore = elapsed(start, Event{}); }, {"second", "record"}));
  queue.call(failing(3));
  EXPECT_EQ(planted_in([&] { std::ignore = elapsed(start, queue.record()); }), 3);
}

}  // namespace
}  // namespace shoal::test
