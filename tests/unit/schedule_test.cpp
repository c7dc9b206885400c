#include "cpu/schedule.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <vector>

namespace shoal::cpu {
namespace {

using ops::Level3;

void add_bin(Level3& op, Index size, Index count) {
  ops::Bin bin;
  bin.shape.m = bin.shape.n = bin.shape.inputs.k = size;
  bin.first = op.many_bins.empty() ? 0 : op.many_bins.back().first + op.many_bins.back().count;
  bin.count = count;
  op.many_bins.push_back(bin);
}

// The multiply-adds that each task gets.
std::vector<double> loads(const Schedule& schedule) {
  std::vector<double> result(schedule.tasks());
  for (Index task = 0; task < schedule.tasks(); ++task) {
    schedule.for_each_share(task, [&](const Schedule::Share& share) {
      const Index size = share.bin.shape.m;
      result[task] += static_cast<double>(size * size * size * (share.end - share.begin)) /
                      static_cast<double>(share.parts);
    });
  }
  return result;
}

TEST(Schedule, EveryPartOfEveryOutputIsVisitedOnce) {
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 500; ++trial) {
    Level3 op;
    for (auto bins = random() % 20 + 1; bins > 0; --bins) {
      add_bin(op, static_cast<Index>(1 + random() % (random() % 4 == 0 ? 900 : 20)),
              static_cast<Index>(1 + random() % (random() % 2 == 0 ? 2 : 50)));
    }
    const Schedule schedule(op, static_cast<int>(2 + random() % 70));
    std::map<const ops::Bin*, std::vector<int>> visits;
    for (Index task = 0; task < schedule.tasks(); ++task) {
      schedule.for_each_share(task, [&](const Schedule::Share& share) {
        std::vector<int>& units = visits[&share.bin];
        units.resize(share.bin.count * share.parts);
        for (Index unit = share.begin; unit < share.end; ++unit) {
          ++units.at(unit);
        }
      });
    }
    ASSERT_EQ(visits.size(), op.many_bins.size()) << "trial " << trial;
    for (const auto& [bin, units] : visits) {
      ASSERT_EQ(std::ranges::count(units, 1), std::ssize(units)) << "trial " << trial;
    }
  }
}

TEST(Schedule, ATinyBatchIsOneTask) {
  Level3 op;
  add_bin(op, 4, 10);
  EXPECT_EQ(Schedule(op, 64).tasks(), 1);
}

TEST(Schedule, OneLargeItemIsSharedEvenlyByAllThreads) {
  Level3 op;
  add_bin(op, 1000, 1);
  EXPECT_EQ(loads(Schedule(op, 8)), std::vector<double>(8, 1e9 / 8));
}

TEST(Schedule, AMixedBatchIsSharedByWorkAndNotByItems) {
  Level3 op;
  add_bin(op, 16, 1000);
  add_bin(op, 64, 1000);
  EXPECT_LT(std::ranges::max(loads(Schedule(op, 4))), 1000.0 * 64 * 64 * 64 / 25);
}

}  // namespace
}  // namespace shoal::cpu
