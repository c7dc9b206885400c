#include "calls/overlap.hpp"

#include <algorithm>

namespace shoal::python {
namespace {

struct Bytes {
  std::intptr_t begin = 0;
  std::intptr_t end = 0;

  void repeat(Index count, Index step) { (step < 0 ? begin : end) += (count - 1) * step; }
};

// Of each array that has elements, sorted.
std::vector<Bytes> bounds_of(const Stack& stack) {
  const Index size = traits(stack.dtype).size;
  std::vector<Bytes> bounds;
  bounds.reserve(stack.items.size());
  for (Index i = 0, count = std::min(std::ssize(stack.items), stack.count()); i < count; ++i) {
    const Item& item = stack.items[i];
    if (item.rows > 0 && item.cols > 0) {
      const auto address = reinterpret_cast<std::intptr_t>(item.data);
      Bytes& range = bounds.emplace_back(Bytes{address, address + size});
      range.repeat(item.rows, item.row_stride * size);
      range.repeat(item.cols, item.col_stride * size);
      for (std::size_t axis = 0; axis < stack.steps.size(); ++axis) {
        range.repeat(stack.batch[axis], stack.steps[axis] * size);
      }
    }
  }
  std::ranges::sort(bounds, {}, &Bytes::begin);
  return bounds;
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

}  // namespace shoal::python
