#pragma once

#include "ops/batch.hpp"
#include "ops/lowering/operand.hpp"
#include "support/host/platform.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

// The lists of addresses, scalars and bins that a lowering builds.
namespace shoal::ops {

/// The key of an item that belongs to no group.
inline constexpr Index dropped = -1;

/// An empty list. malloc maps a long one anew each time, and its page faults would cost as much as
/// filling it.
template <class T>
std::vector<T> room_for(std::size_t count) {
  std::vector<T> list;
  list.reserve(count);
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer
  if (const std::size_t bytes = count * sizeof(T); bytes >= std::size_t{32} << 20U) {
    const std::size_t lead = -address_of(list.data()) % platform::page_size();
    platform::prefer_huge_pages(displaced(list.data(), static_cast<Index>(lead)), bytes - lead);
  }
  return list;
}

template <class T>
std::vector<T> list_of(std::size_t count, T value = {}) {
  std::vector<T> list = room_for<T>(count);
  list.assign(count, value);
  return list;
}

template <class T>
std::vector<T> permuted(const std::vector<T>& values, std::span<const Index> order) {
  auto result = list_of<T>(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    result[i] = values[order[i]];
  }
  return result;
}

/// The result of a stable counting sort: group g is order[starts[g]] to order[starts[g + 1] - 1].
struct Grouping {
  std::vector<Index> order;
  std::vector<Index> starts;
};

Grouping group_by(std::span<const Index> keys, std::size_t groups);

/// Sorts outputs by shape.
template <class Shape>
void make_bins(const std::vector<Shape>& shapes, std::span<const Index> shape_ids,
               Binned<Shape>& binned) {
  auto [order, starts] = group_by(shape_ids, shapes.size());
  binned.many_bins.reserve(shapes.size());
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    binned.many_bins.push_back({shapes[i], starts[i], starts[i + 1] - starts[i]});
  }
  binned.items = std::ssize(order);
  binned.order = std::move(order);
}

/// Sorts shapes stably by a key, and numbers the items' `ids` anew.
template <class Shape, class Key>
void sort_shapes(std::vector<Shape>& shapes, std::vector<Index>& ids, const Key& key) {
  std::vector<Index> order(shapes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Index i) { return std::pair(key(shapes[i]), i); });
  std::vector<Index> ranks(order.size());
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    ranks[order[rank]] = static_cast<Index>(rank);
  }
  shapes = permuted(shapes, order);
  for (Index& id : ids) {
    id = id == dropped ? dropped : ranks[id];
  }
}

/// The addresses of an operand's items, each moved by `offset` elements. It is not `listed`.
/// Returns whether any is null.
bool lower_addresses(const Operand& operand, Index offset, Addresses& addresses);

/// The entries of a span that are `stride` bytes apart, in `order` unless that is empty.
void lower_span(const Values* span, Index stride, std::span<const Index> order,
                Addresses& addresses);

/// The scalars of the items in `order`, or of items 0 to count - 1 if that is empty.
void lower_scalars(const Values* values, Index count, std::span<const Index> order,
                   Scalars& scalars);

}  // namespace shoal::ops
