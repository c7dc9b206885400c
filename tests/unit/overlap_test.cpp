#include "blas/overlap.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>
#include <vector>

namespace shoal::blas {
namespace {

std::multiset<Index> elements(const View& view, Index start) {
  std::multiset<Index> offsets;
  for (Index i = 0; i < view.rows; ++i) {
    for (Index j = 0; j < view.cols; ++j) {
      offsets.insert(start + i * view.row_stride + j * view.col_stride);
    }
  }
  return offsets;
}

bool has_duplicates(const std::multiset<Index>& offsets) {
  return std::set<Index>(offsets.begin(), offsets.end()).size() != offsets.size();
}

std::vector<Index> item_starts(const std::vector<Repeat>& levels) {
  std::vector<Index> starts{0};
  for (const Repeat& level : levels) {
    const std::vector<Index> inner = std::exchange(starts, {});
    for (Index step = 0; step < level.count; ++step) {
      for (const Index start : inner) {
        starts.push_back(start + step * level.stride);
      }
    }
  }
  return starts;
}

TEST(Overlap, AViewOverlapsItselfExactlyWhenTwoElementsShareAnAddress) {
  for (Index rows = 1; rows <= 5; ++rows) {
    for (Index cols = 1; cols <= 5; ++cols) {
      for (Index row_stride = -7; row_stride <= 7; ++row_stride) {
        for (Index col_stride = -7; col_stride <= 7; ++col_stride) {
          const View view{nullptr, rows, cols, row_stride, col_stride};
          ASSERT_EQ(overlaps_itself(view), has_duplicates(elements(view, 0)))
              << rows << 'x' << cols << " strides " << row_stride << ", " << col_stride;
        }
      }
    }
  }
}

TEST(Overlap, CollisionsAgreeWithBruteForceAndNameTwoItemsThatCollide) {
  std::mt19937_64 random(1);
  const auto between = [&](Index low, Index high) {
    return std::uniform_int_distribution<Index>(low, high)(random);
  };
  std::map<bool, int> outcomes;
  for (int trial = 0; trial < 20000; ++trial) {
    const View view{nullptr, between(1, 4), between(1, 4), between(-9, 9), between(-25, 25)};
    if (overlaps_itself(view)) {
      continue;
    }
    std::vector<Repeat> levels(between(1, 3));
    for (Repeat& level : levels) {
      level = {between(-60, 60), between(1, 3)};
    }
    const std::vector<Index> starts = item_starts(levels);
    std::multiset<Index> all;
    for (const Index start : starts) {
      all.merge(elements(view, start));
    }
    const auto found = find_collision(view, levels);
    ASSERT_EQ(found.has_value(), has_duplicates(all)) << "trial " << trial;
    ++outcomes[found.has_value()];
    if (found) {
      ASSERT_LT(found->first, found->second) << "trial " << trial;
      auto pair = elements(view, starts.at(found->first));
      pair.merge(elements(view, starts.at(found->second)));
      ASSERT_TRUE(has_duplicates(pair)) << "trial " << trial;
    }
  }
  EXPECT_GT(outcomes[true], 2000);
  EXPECT_GT(outcomes[false], 2000);
}

TEST(Overlap, HugeStridesAndCountsNeitherOverflowNorTakeLong) {
  constexpr Index big = Index{1} << 40;
  const View view{nullptr, 3, 3, big + 1, big + 4};
  EXPECT_FALSE(find_collision(view, std::vector<Repeat>{{1, 3}}));
  EXPECT_EQ(find_collision(view, std::vector<Repeat>{{1, big}}), (std::pair<Index, Index>{0, 3}));
}

}  // namespace
}  // namespace shoal::blas
