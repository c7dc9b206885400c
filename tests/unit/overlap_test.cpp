#include "ops/aliasing/overlap.hpp"

#include "ops/aliasing/intersection.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>
#include <vector>

namespace shoal::ops {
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

// The bytes of one item, as addresses.
std::set<Index> bytes_of(const Extent& extent, Index start) {
  std::set<Index> bytes;
  const View& view = extent.view;
  for (Index i = 0; i < view.rows; ++i) {
    for (Index j = 0; j < view.cols; ++j) {
      const Index depth = is_lower(extent.part) ? i - j : j - i;
      const bool used = extent.part == Part::all || depth >= (has_diagonal(extent.part) ? 0 : 1);
      for (Index byte = 0; used && byte < extent.size; ++byte) {
        bytes.insert(static_cast<Index>(address_of(view.data)) + byte +
                     (start + i * view.row_stride + j * view.col_stride) * extent.size);
      }
    }
  }
  return bytes;
}

TEST(Overlap, TwoExtentsIntersectExactlyWhenTheyShareAByte) {
  std::mt19937_64 random(2);
  const auto between = [&](Index low, Index high) {
    return std::uniform_int_distribution<Index>(low, high)(random);
  };
  std::map<bool, int> outcomes;
  for (int trial = 0; trial < 8000; ++trial) {
    std::array<std::vector<Repeat>, 2> levels;
    std::array<Extent, 2> extents;
    const Index line = between(-12, 12);
    for (int side = 0; side < 2; ++side) {
      levels[side].resize(between(0, 2));
      for (Repeat& level : levels[side]) {
        level = {between(-20, 20), between(1, 3)};
      }
      const Part part = side == trial % 3 ? static_cast<Part>(between(2, 5)) : Part::all;
      const Index rows = between(1, 4);
      extents[side] = {
          {displaced(nullptr, between(1000, 1060)), rows, part == Part::all ? between(1, 4) : rows,
           between(-2, 2), trial % 2 == 0 ? line : between(-12, 12)},
          between(1, 2),
          part,
          levels[side]};
    }
    std::set<std::array<Index, 2>> pairs;
    const std::array starts{item_starts(levels[0]), item_starts(levels[1])};
    for (Index i = 0; i < std::ssize(starts[0]); ++i) {
      const std::set<Index> first = bytes_of(extents[0], starts[0][i]);
      for (Index j = 0; j < std::ssize(starts[1]); ++j) {
        if (std::ranges::any_of(bytes_of(extents[1], starts[1][j]),
                                [&](Index byte) { return first.contains(byte); })) {
          pairs.insert({i, j});
        }
      }
    }
    const auto [verdict, items] = intersect(extents[0], extents[1]);
    ASSERT_EQ(verdict, pairs.empty() ? Intersection::Verdict::apart : Intersection::Verdict::shared)
        << "trial " << trial;
    ASSERT_TRUE(pairs.empty() || pairs.contains(items)) << "trial " << trial;
    ++outcomes[pairs.empty()];
  }
  EXPECT_GT(outcomes[true], 1000);
  EXPECT_GT(outcomes[false], 1000);
}

TEST(Overlap, TilesOfAHugeMatrixAreToldApartWithoutASearch) {
  constexpr Index ld = Index{1} << 28;
  const std::vector<Repeat> grid{{8, ld / 8}, {4 * ld, ld / 4}};
  const auto tiles = [&](Index row) {
    return Extent{{displaced(nullptr, 8 * row), 4, 4, 1, ld}, 8, Part::all, grid};
  };
  EXPECT_EQ(intersect(tiles(0), tiles(4)).verdict, Intersection::Verdict::apart);
  EXPECT_EQ(intersect(tiles(0), tiles(5)).verdict, Intersection::Verdict::shared);
}

TEST(Overlap, HugeStridesAndCountsNeitherOverflowNorTakeLong) {
  constexpr Index big = Index{1} << 40;
  const View view{nullptr, 3, 3, big + 1, big + 4};
  EXPECT_FALSE(find_collision(view, std::vector<Repeat>{{1, 3}}));
  EXPECT_EQ(find_collision(view, std::vector<Repeat>{{1, big}}), (std::pair<Index, Index>{0, 3}));
}

}  // namespace
}  // namespace shoal::ops
