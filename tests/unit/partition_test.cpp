#include <shoal/shoal.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <random>

namespace shoal {
namespace {

using Costs = std::vector<double>;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Partitions, GiveEachItemToOnePartAndNoPartMoreThanAnItemTooMuch) {
  std::minstd_rand random;
  for (int round = 0; round < 200; ++round) {
    Costs costs(random() % 60);
    std::ranges::generate(costs, [&] { return std::pow(static_cast<double>(random() % 10), 3); });
    Costs speeds(1 + random() % 5);
    std::ranges::generate(speeds, [&] { return static_cast<double>(1 + random() % 3); });
    const double perfect =
        std::reduce(costs.begin(), costs.end()) / std::reduce(speeds.begin(), speeds.end());
    for (const Split split : {Split::balanced, Split::contiguous}) {
      const Partition partition{costs, speeds, split};
      std::vector<Index> seen;
      double slowest = perfect;
      for (Index part = 0; part < partition.size(); ++part) {
        EXPECT_TRUE(std::ranges::is_sorted(partition.items(part)));
        seen.insert(seen.end(), partition.items(part).begin(), partition.items(part).end());
        const Costs own = partition.select(costs, part);
        slowest = std::max(slowest, std::reduce(own.begin(), own.end()) / speeds[part]);
      }
      if (split == Split::balanced) {
        std::ranges::sort(seen);
      }
      std::vector<Index> all(costs.size());
      std::iota(all.begin(), all.end(), 0);
      EXPECT_EQ(seen, all);
      EXPECT_LE(slowest, perfect + 729);
      EXPECT_NEAR(partition.imbalance() * perfect, slowest, 1e-6);
    }
  }
}

TEST(Partitions, FindKnownAnswers) {
  const Costs costs{1, 1, 1, 1, 2, 6};
  EXPECT_THAT(Partition(costs, 2).select(costs, 0), ElementsAre(6));
  EXPECT_THAT(Partition(costs, 2, Split::contiguous).select(costs, 1), ElementsAre(6));
  EXPECT_EQ(Partition(Costs(32, 1), 2).imbalance(), 1);
  EXPECT_EQ(Partition(Costs(16, 1), 2).items(0)[1], 1);  // equal items stay together
  EXPECT_EQ(Partition(Costs{1e308, 1e308}, 2).imbalance(), 1);
  EXPECT_EQ(Partition(Costs(6, 0), 2).items(1).size(), 3);
  for (const Split split : {Split::balanced, Split::contiguous}) {
    EXPECT_TRUE(Partition(Costs{0, 1, 0}, Costs{0, 1, 0}, split).items(0).empty());
  }
  const std::vector devices{Device::open("sim:0"), Device::open("sim:1")};
  EXPECT_EQ(Partition(costs, devices).imbalance(), 1);
  EXPECT_LT(item_cost(0, 0, 0), item_cost(4, 4, 4));
}

TEST(Partitions, RefuseWhatCannotBeShared) {
  const auto refusal = [](const char* cause) {
    return testing::ThrowsMessage<InvalidArgument>(HasSubstr(cause));
  };
  const Costs costs{1, 2};
  EXPECT_THAT([] { Partition(Costs{1, NAN}, 2); }, refusal("cost 1 is nan"));
  EXPECT_THAT([&] { Partition(costs, Costs{1, -1}); }, refusal("speed 1 is -1"));
  EXPECT_THAT([&] { Partition(costs, Costs{0}); }, refusal("above 0"));
  EXPECT_THAT([&] { Partition(costs, 0); }, refusal("parts is 0"));
  EXPECT_THAT([&] { Partition(costs, std::vector{Device::host(), Device::open("sim")}); },
              refusal("cannot be compared"));
  EXPECT_THAT([&] { std::ignore = Partition(costs, 2).items(2); }, refusal("no part 2"));
  EXPECT_THAT([&] { std::ignore = Partition(costs, 2).select(Costs{1}, 0); },
              refusal("1 elements"));
}

}  // namespace
}  // namespace shoal
