#include "ops/aliasing/intersection.hpp"

#include <algorithm>
#include <utility>

namespace shoal::ops {
namespace {

using Verdict = Intersection::Verdict;
using Distance = std::uint64_t;  // in bytes; two extents together may not fit an Index

// Blocks of one matrix are apart if they use different stretches of its leading dimension.
bool in_different_lines(const Extent& x, const Extent& y) {
  const auto pace = [](Index stride, Index count, Index size) {
    return count > 1 ? detail::magnitude(stride) * size : 0;
  };
  const auto longest = [&](const Extent& e) {
    return std::max(pace(e.view.row_stride, e.view.rows, e.size),
                    pace(e.view.col_stride, e.view.cols, e.size));
  };
  const Distance line = std::max(longest(x), longest(y));
  const auto width = [&](const Extent& e) {
    const auto along = [&](Index stride, Index count) {
      const Distance step = pace(stride, count, e.size);
      return step == line ? 0 : step * (count - 1);
    };
    return along(e.view.row_stride, e.view.rows) + along(e.view.col_stride, e.view.cols) + e.size;
  };
  const std::uintptr_t x_begin = hull_of(x.view, x.size).begin;
  const std::uintptr_t y_begin = hull_of(y.view, y.size).begin;
  const bool x_first = x_begin < y_begin;
  const Distance offset = line == 0 ? 0 : (x_first ? y_begin - x_begin : x_begin - y_begin) % line;
  return offset >= width(x_first ? x : y) && width(x_first ? y : x) <= line - offset;
}

// Steps forward from X's first byte and back from Y's last meet if they add up to the distance
// between those two. That is a sum of bounded multiples of the strides, which this class solves.
class StepSum {
 public:
  StepSum(const Extent& x, const Extent& y, Index& budget)
      : distance_(y.hull().end - 1 - x.hull().begin), budget_(budget) {
    add(1, x.size + y.size - 1, 1, 0, 0);
    add_axes(x, 0);
    add_axes(y, 1);
    form_groups();
  }

  Intersection solve() {
    const bool found = search(groups_count_ - 1, distance_);
    return {found ? Verdict::shared : budget_ < 0 ? Verdict::unknown : Verdict::apart, items_};
  }

 private:
  struct Axis {
    Distance stride;
    Distance reach;  // the most steps
    Index items;     // how much one step changes the item's number
    int side;
  };
  // Neighbouring axes that together reach each multiple of the shortest one's stride.
  struct Group {
    Distance stride;
    Distance reach;
    Distance below;  // the span of all groups with shorter strides
    int end;         // of its axes
  };
  static constexpr std::size_t most_axes = 2 * (detail::max_nesting + 2) + 1;

  void add(Index stride, Index count, Index size, Index items, int side) {
    if (count <= 1 || stride == 0) {
      return;
    }
    if ((stride < 0) != (side == 1)) {  // its steps start at the last item
      items_[side] += (count - 1) * std::exchange(items, -items);
    }
    const Axis axis{detail::magnitude(stride) * size, static_cast<Distance>(count - 1), items,
                    side};
    int i = axes_count_++;
    for (; i > 0 && axes_[i - 1].stride > axis.stride; --i) {
      axes_[i] = axes_[i - 1];
    }
    axes_[i] = axis;
  }

  void add_axes(const Extent& extent, int side) {
    add(extent.view.row_stride, extent.view.rows, extent.size, 0, side);
    add(extent.view.col_stride, extent.view.cols, extent.size, 0, side);
    Index items = 1;
    for (const Repeat& level : extent.levels) {
      add(level.stride, level.count, extent.size, items, side);
      items *= level.count;
    }
  }

  void form_groups() {
    groups_[0] = {1, 0, 0, 0};
    for (int i = 0; i < axes_count_; ++i) {
      const Axis& axis = axes_[i];
      Group& last = groups_[groups_count_ - 1];
      const Distance multiple = axis.stride / last.stride;
      if (multiple * last.stride == axis.stride && multiple <= last.reach + 1) {
        last.reach += multiple * axis.reach;
        last.end = i + 1;
      } else {
        groups_[groups_count_++] = {axis.stride, axis.reach, last.below + last.stride * last.reach,
                                    i + 1};
      }
    }
  }

  // The fewest steps of `stride` that leave no more than `rest` of a distance.
  static Distance least_steps(Distance distance, Distance rest, Distance stride) {
    return distance > rest ? (distance - rest - 1) / stride + 1 : 0;
  }

  bool search(int index, Distance distance) {
    if (index < 0) {
      return true;
    }
    const Group& group = groups_[index];
    const Distance most = std::min(group.reach, distance / group.stride);
    for (Distance steps = least_steps(distance, group.below, group.stride);
         steps <= most && --budget_ >= 0; ++steps) {
      if (search(index - 1, distance - steps * group.stride)) {
        count_items(index, steps * group.stride);
        return true;
      }
    }
    return false;
  }

  // Shares a group's part of the distance out among its axes.
  void count_items(int index, Distance distance) {
    const Group& group = groups_[index];
    Distance rest = group.stride * group.reach;
    for (int i = group.end - 1; i >= (index > 0 ? groups_[index - 1].end : 0); --i) {
      const Axis& axis = axes_[i];
      rest -= axis.stride * axis.reach;
      const Distance steps = least_steps(distance, rest, axis.stride);
      distance -= steps * axis.stride;
      items_[axis.side] += static_cast<Index>(steps) * axis.items;
    }
  }

  std::array<Axis, most_axes> axes_;
  std::array<Group, most_axes + 1> groups_;
  int axes_count_ = 0;
  int groups_count_ = 1;
  std::array<Index, 2> items_{};
  Distance distance_;
  Index& budget_;
};

// Y is a whole rectangle. A triangle whose square meets it is cut into two triangles and a corner.
Intersection intersect_within(const Extent& x, const Extent& y, Index& budget) {
  if (!x.hull().meets(y.hull()) ||
      (x.levels.empty() && y.levels.empty() && in_different_lines(x, y))) {
    return {};
  }
  const Intersection square = StepSum(x, y, budget).solve();
  if (square.verdict != Verdict::shared || x.part == Part::all) {
    return square;
  }
  const Index order = x.view.rows;
  if (order == 1) {
    return has_diagonal(x.part) ? square : Intersection{};
  }
  const Index half = order / 2;
  const Index rest = order - half;
  for (const Extent& piece : {x.block(0, 0, half, half, x.part),
                              is_lower(x.part) ? x.block(half, 0, rest, half, Part::all)
                                               : x.block(0, half, half, rest, Part::all),
                              x.block(half, half, rest, rest, x.part)}) {
    if (const Intersection found = intersect_within(piece, y, budget);
        found.verdict != Verdict::apart) {
      return found;
    }
  }
  return {};
}

Index items_of(const Extent& extent) {
  Index items = 1;
  for (const Repeat& level : extent.levels) {
    items *= level.count;
  }
  return items;
}

}  // namespace

Intersection intersect(const Extent& x, const Extent& y) {
  Index budget = 4096 + 4 * std::min(std::max(items_of(x), items_of(y)), Index{1} << 24);
  if (y.part == Part::all) {
    return intersect_within(x, y, budget);
  }
  Intersection found = intersect_within(y, x, budget);
  std::swap(found.items[0], found.items[1]);
  return found;
}

}  // namespace shoal::ops
