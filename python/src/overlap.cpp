#include "overlap.hpp"

#include <algorithm>
#include <cstdlib>

namespace shoal::python {
namespace {

struct Bytes {
  std::intptr_t begin = 0;
  std::intptr_t end = 0;
  Index item = 0;

  void repeat(Index count, Index step) { (step < 0 ? begin : end) += (count - 1) * step; }
};

void sort_by_address(std::vector<Bytes>& ranges) { std::ranges::sort(ranges, {}, &Bytes::begin); }

Bytes first_element(const Stack& stack, Index i) {
  const auto address = reinterpret_cast<std::intptr_t>(stack.items[i].data);
  return {address, address + traits(stack.dtype).size, i};
}

// Of each array that has elements, sorted.
std::vector<Bytes> bounds_of(const Stack& stack) {
  const Index size = traits(stack.dtype).size;
  std::vector<Bytes> bounds;
  for (Index i = 0; i < std::min(std::ssize(stack.items), stack.count()); ++i) {
    const Item& item = stack.items[i];
    if (item.rows > 0 && item.cols > 0) {
      Bytes& range = bounds.emplace_back(first_element(stack, i));
      range.repeat(item.rows, item.row_stride * size);
      range.repeat(item.cols, item.col_stride * size);
      for (std::size_t axis = 0; axis < stack.steps.size(); ++axis) {
        range.repeat(stack.batch[axis], stack.steps[axis] * size);
      }
    }
  }
  sort_by_address(bounds);
  return bounds;
}

// An item's contiguous rows or columns, or else its elements.
void add_runs(const Stack& list, Index i, std::vector<Bytes>& runs) {
  const Item& item = list.items[i];
  const Index size = traits(list.dtype).size;
  const bool by_rows = std::abs(item.col_stride) == 1;
  const bool by_cols = !by_rows && std::abs(item.row_stride) == 1;
  Bytes run = first_element(list, i);
  run.repeat(by_rows ? item.cols : 1, item.col_stride * size);
  run.repeat(by_cols ? item.rows : 1, item.row_stride * size);
  for (Index row = 0; row < (by_cols ? 1 : item.rows); ++row) {
    for (Index col = 0; col < (by_rows ? 1 : item.cols); ++col) {
      const Index offset = (row * item.row_stride + col * item.col_stride) * size;
      runs.push_back({run.begin + offset, run.end + offset, i});
    }
  }
}

// If any two sorted ranges meet, then two neighbours do.
std::optional<std::pair<Index, Index>> first_meeting(const std::vector<Bytes>& sorted) {
  const auto found = std::ranges::adjacent_find(
      sorted, [](const Bytes& a, const Bytes& b) { return b.begin < a.end; });
  if (found == sorted.end()) {
    return std::nullopt;
  }
  return std::minmax(found[0].item, found[1].item);
}

}  // namespace

bool are_same(const Stack& first, const Stack& second) {
  return first.listed == second.listed && first.batch == second.batch &&
         first.items == second.items && (first.listed || levels_of(first) == levels_of(second));
}

bool may_overlap(const Stack& first, const Stack& second) {
  const std::vector<Bytes> left = bounds_of(first);
  const std::vector<Bytes> right = bounds_of(second);
  for (auto a = left.begin(), b = right.begin(); a != left.end() && b != right.end();) {
    if (a->begin < b->end && b->begin < a->end) {
      return true;
    }
    ++(a->end <= b->begin ? a : b);
  }
  return false;
}

std::optional<std::pair<Index, Index>> find_collision(const Stack& list) {
  const std::vector<Bytes> bounds = bounds_of(list);
  if (!first_meeting(bounds)) {
    return std::nullopt;
  }
  std::vector<Bytes> runs;  // tiles of one matrix interleave without touching
  for (const Bytes& range : bounds) {
    add_runs(list, range.item, runs);
  }
  sort_by_address(runs);
  return first_meeting(runs);
}

}  // namespace shoal::python
