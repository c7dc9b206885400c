#include "ops/aliasing/overlap.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>

namespace shoal::ops {
namespace {

__extension__ using Wide = __int128;

// One dimension of a batch. Two elements lie between -reach and reach steps apart along it.
struct Axis {
  Index stride = 0;  // not negative
  Index reach = 0;
  Index items = 0;  // how much one step changes the item's number, signed like the user's stride

  [[nodiscard]] Index span() const { return stride * reach; }
};

Axis axis(Index stride, Index count, Index items = 0) {
  return count > 1 ? Axis{std::abs(stride), count - 1, stride < 0 ? -items : items} : Axis{};
}

Wide floor_div(Wide a, Wide b) { return a / b - (a % b < 0 ? 1 : 0); }
Wide ceil_div(Wide a, Wide b) { return -floor_div(-a, b); }

// Which distances lie between two elements of one item: i * rows.stride + j * cols.stride.
class Distances {
 public:
  Distances(Axis rows, Axis cols) : rows_(rows), cols_(cols) {
    // A dimension of size 1 takes no step, so any stride serves for it.
    rows_.stride = std::max<Index>(rows_.stride, 1);
    cols_.stride = std::max<Index>(cols_.stride, 1);
    // Euclid's algorithm, keeping i_ * rows.stride = gcd_ modulo cols.stride.
    gcd_ = rows_.stride;
    Wide next = cols_.stride;
    for (Wide next_i = 0; next != 0;) {
      const Wide quotient = gcd_ / next;
      gcd_ = std::exchange(next, gcd_ - quotient * next);
      i_ = std::exchange(next_i, i_ - quotient * next_i);
    }
  }

  [[nodiscard]] Index span() const { return rows_.span() + cols_.span(); }

  [[nodiscard]] bool contains(Wide distance) const {
    if (distance % gcd_ != 0) {
      return false;
    }
    // The solutions for i are `period` apart; one must keep both i and j within reach.
    const Wide period = cols_.stride / gcd_;
    const Wide solution = i_ * (distance / gcd_) % period;
    const Wide low = std::max<Wide>(-rows_.reach, ceil_div(distance - cols_.span(), rows_.stride));
    const Wide high = std::min<Wide>(rows_.reach, floor_div(distance + cols_.span(), rows_.stride));
    return solution + ceil_div(low - solution, period) * period <= high;
  }

 private:
  Axis rows_;
  Axis cols_;
  Wide gcd_ = 1;
  Wide i_ = 1;
};

using Pair = std::pair<Index, Index>;

// Tries every difference between two items along `axes` that could bring them within reach.
std::optional<Pair> search(std::span<const Axis> axes, const Distances& within_item, Wide distance,
                           Pair items) {
  const bool distinct = items.first != items.second;
  if (axes.empty()) {
    return distinct && within_item.contains(distance) ? std::optional(items) : std::nullopt;
  }
  const Axis& outer = axes.back();
  const auto inner = axes.first(axes.size() - 1);
  Wide slack = within_item.span();
  for (const Axis& other : inner) {
    slack += other.span();
  }
  // A difference and its negative name the same pair, so the first step taken is positive.
  Wide low = distinct ? -outer.reach : 0;
  Wide high = outer.reach;
  if (outer.stride != 0) {
    low = std::max(low, ceil_div(-slack - distance, outer.stride));
    high = std::min(high, floor_div(slack - distance, outer.stride));
  }
  for (Wide steps = low; steps <= high; ++steps) {
    const Index change = static_cast<Index>(steps) * outer.items;
    const Pair next{items.first + std::max<Index>(-change, 0),
                    items.second + std::max<Index>(change, 0)};
    if (auto found = search(inner, within_item, distance + steps * outer.stride, next)) {
      return found;
    }
  }
  return std::nullopt;
}

// Whether each axis steps past all that the shorter ones cover.
bool nested(std::span<Axis> axes) {
  std::ranges::sort(axes, {}, &Axis::stride);
  Index covered = 0;
  for (const Axis& next : axes) {
    if (next.reach > 0 && next.stride <= covered) {
      return false;
    }
    covered += next.span();
  }
  return true;
}

}  // namespace

bool overlaps_itself(const View& view) {
  const Axis rows = axis(view.row_stride, view.rows);
  const Axis cols = axis(view.col_stride, view.cols);
  if ((rows.reach > 0 && rows.stride == 0) || (cols.reach > 0 && cols.stride == 0)) {
    return true;
  }
  if (rows.reach == 0 || cols.reach == 0 || cols.stride > rows.span() ||
      rows.stride > cols.span()) {
    return false;
  }
  // The shortest walk down the rows that a walk along the columns can undo.
  const Index gcd = std::gcd(rows.stride, cols.stride);
  return cols.stride / gcd <= rows.reach && rows.stride / gcd <= cols.reach;
}

std::optional<Pair> find_collision(const View& view, std::span<const Repeat> levels) {
  const Axis rows = axis(view.row_stride, view.rows);
  const Axis cols = axis(view.col_stride, view.cols);
  std::array<Axis, detail::max_nesting + 2> storage{rows, cols};
  const auto axes = std::span(storage).first(levels.size() + 2);
  const auto batch_axes = [&] {
    Index items = 1;
    for (std::size_t i = 0; i < levels.size(); ++i) {
      axes[i + 2] = axis(levels[i].stride, levels[i].count, items);
      items *= levels[i].count;
    }
    return axes.subspan(2);
  };
  batch_axes();
  if (nested(axes)) {
    return std::nullopt;
  }
  const auto found = search(batch_axes(), Distances(rows, cols), 0, {0, 0});
  return found ? std::optional<Pair>(std::minmax(found->first, found->second)) : std::nullopt;
}

}  // namespace shoal::ops
