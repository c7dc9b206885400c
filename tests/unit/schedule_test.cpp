#include "cpu/schedule.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

namespace shoal::cpu {
namespace {

using Sharing = Schedule::Sharing;

// Says that it has many threads, and runs their tasks one after another.
class Crowd final : public backend::Workers {
 public:
  explicit Crowd(int threads) : threads_(threads) {}

  [[nodiscard]] int threads() const noexcept override { return threads_; }
  void parallel(Index count, backend::Duration duration, detail::FunctionRef<Index> task) override {
    backend::Serial::instance().parallel(count, duration, task);
  }

 private:
  int threads_;
};

// The time that each task gets, for segments whose units take `unit_times`.
std::vector<double> loads(const Schedule& schedule, int threads, std::vector<double> unit_times) {
  std::vector<double> result(schedule.tasks(threads));
  for (Index task = 0; task < std::ssize(result); ++task) {
    schedule.for_each_share(task, std::ssize(result), threads, [&](const Schedule::Share& share) {
      result[task] += unit_times[share.segment] * static_cast<double>(share.end - share.begin) /
                      static_cast<double>(share.parts);
    });
  }
  return result;
}

TEST(Schedule, EveryPartOfEveryUnitIsRunOnce) {
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 1000; ++trial) {
    Schedule schedule;
    std::vector<Index> units(random() % 20 + 1);
    for (Index& count : units) {
      const auto side = static_cast<double>(random() % (random() % 4 == 0 ? 900 : 20));
      count = static_cast<Index>(1 + random() % (random() % 2 == 0 ? 2 : 50));
      schedule.add(count, static_cast<double>(count) * side * side * side,
                   static_cast<Sharing>(random() % 3));
    }
    std::vector<std::vector<int>> visits(units.size());
    Crowd crowd(static_cast<int>(1 + random() % 70));
    schedule.run(crowd, [&](const Schedule::Share& share, Scratch& /*scratch*/) {
      visits[share.segment].resize(units[share.segment] * share.parts);
      for (Index unit = share.begin; unit < share.end; ++unit) {
        ++visits[share.segment].at(unit);
      }
    });
    for (const std::vector<int>& own : visits) {
      ASSERT_FALSE(own.empty()) << "trial " << trial;
      ASSERT_EQ(std::ranges::count(own, 1), std::ssize(own)) << "trial " << trial;
    }
  }
}

TEST(Schedule, ATinyBatchIsOneTask) {
  Schedule schedule;
  schedule.add(10, 4000, Sharing::in_parts);
  EXPECT_EQ(schedule.tasks(64), 1);
}

TEST(Schedule, OneLargeUnitIsSharedEvenlyByAllThreads) {
  Schedule schedule;
  schedule.add(1, 1e9, Sharing::in_parts);
  EXPECT_EQ(loads(schedule, 8, {1e9}), std::vector<double>(8, 1e9 / 8));
}

TEST(Schedule, OnlyAUnitThatIsTooMuchForOneThreadGetsAllWorkers) {
  Schedule schedule;
  schedule.add(1, 1e9, Sharing::by_all);
  schedule.add(100, 1e7, Sharing::by_all);
  Crowd crowd(8);
  schedule.run(crowd, [&](const Schedule::Share& share, Scratch& /*scratch*/) {
    EXPECT_EQ(share.workers.threads(), share.segment == 0 ? 8 : 1);
  });
}

TEST(Schedule, AMixedBatchIsSharedByWorkAndNotByItems) {
  Schedule schedule;
  schedule.add(1000, 1000 * 4e3);
  schedule.add(1000, 1000 * 256e3);
  EXPECT_LT(std::ranges::max(loads(schedule, 4, {4e3, 256e3})), 1000 * 256e3 / 25);
}

}  // namespace
}  // namespace shoal::cpu
