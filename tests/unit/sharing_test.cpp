#include "api/mpi/sharing.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace shoal::detail::mpi {
namespace {

using Offers = std::vector<std::vector<Offer>>;
using Numbers = std::vector<int>;

TEST(ShareDevices, RanksGoRoundTheDevicesOfTheirSocket) {
  const std::vector<Offer> first{{"a", true}, {"b", true}, {"c", false}, {"d", false}};
  const std::vector<Offer> second{{"a", false}, {"b", false}, {"c", true}, {"d", true}};
  EXPECT_EQ(share_devices({second, first, second, first}), (Numbers{2, 0, 3, 1}));
  EXPECT_EQ(share_devices({first, first, first}),
            (Numbers{0, 1, 2}));  // an idle card beats a near one
  EXPECT_EQ(share_devices(Offers(5, {{"a"}, {"b"}})), (Numbers{0, 1, 0, 1, 0}));
}

TEST(ShareDevices, ALauncherMayHaveNarrowedAndRenumberedThem) {
  EXPECT_EQ(share_devices({{{"a"}}, {{"b"}}}), (Numbers{0, 0}));
  EXPECT_EQ(share_devices({{{"a"}, {"b"}}, {{"b"}, {"a"}}}), (Numbers{0, 0}));
  EXPECT_EQ(share_devices({{{"a"}, {"b"}}, {{"a"}}}), (Numbers{1, 0}));
}

/// The sum of the squared loads, and then the number of ranks that are far from their device.
std::pair<int, int> badness(const Offers& offers, const Numbers& choices) {
  std::map<std::string, int> loads;
  std::pair<int, int> total;
  for (std::size_t rank = 0; rank < offers.size(); ++rank) {
    const Offer& offer = offers[rank].at(choices[rank]);
    total.first += 2 * loads[offer.identity]++ + 1;
    total.second += offer.near ? 0 : 1;
  }
  return total;
}

TEST(ShareDevices, NoOtherChoiceIsBetter) {
  std::minstd_rand random;
  for (int round = 0; round < 300; ++round) {
    Offers offers(1 + random() % 6);
    for (auto& seen : offers) {
      for (const char* name : {"a", "b", "c", "d"}) {
        if (random() % 2 == 0 || (seen.empty() && *name == 'd')) {
          seen.push_back({name, random() % 2 == 0});
        }
      }
    }
    const auto found = badness(offers, share_devices(offers));
    Numbers other(offers.size());
    for (std::size_t carried = 0; carried < offers.size();) {
      ASSERT_LE(found, badness(offers, other)) << round;
      for (carried = 0; carried < offers.size() && ++other[carried] == std::ssize(offers[carried]);
           ++carried) {
        other[carried] = 0;
      }
    }
  }
}

TEST(ShareCpus, EachCpuCountsOnce) {
  const Numbers all{0, 1, 2, 3, 4, 5, 6, 7};
  EXPECT_EQ(share_cpus({all, all, all}, 99), (Numbers{3, 3, 2}));
  EXPECT_EQ(share_cpus({{0, 1, 2, 3}, {4, 5}, {4, 5}}, 99), (Numbers{4, 1, 1}));
  EXPECT_EQ(share_cpus({all, {0, 1}}, 99), (Numbers{6, 2}));
  EXPECT_EQ(share_cpus({all, all}, 5), (Numbers{3, 2}));
  EXPECT_EQ(share_cpus({{0}, {0}, {0}}, 1), (Numbers{1, 1, 1}));
}

}  // namespace
}  // namespace shoal::detail::mpi
