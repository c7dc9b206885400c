#pragma once

#include "backend/operation.hpp"
#include "sim/range.hpp"

#include <shoal/detail/function.hpp>

// Exactly which bytes an operation reads and writes.
namespace shoal::sim {

/// The bytes of one item, as offsets from its address.
struct Pattern {
  Ranges ranges;  ///< Normalised, and never empty.

  [[nodiscard]] Range hull() const { return {ranges.front().begin, ranges.back().end}; }
};

/// A scalar that the device reads when the work runs.
struct IndirectScalar {
  const void* address = nullptr;
  backend::ElementType type = backend::ElementType::f32;
};

/// Evenly spaced items of one operand.
struct Touch {
  const char* role;  ///< Such as "A" or "the source".
  const Pattern& pattern;
  Address first = 0;
  Index stride = 0;
  Index count = 1;
  bool reads = false;
  bool writes = false;
  /// If it is set and holds 0, nothing is read after all.
  IndirectScalar unless_zero = {};
  /// The caller's number for the first of them, where the lowering has kept it.
  std::optional<Index> item = std::nullopt;

  [[nodiscard]] Address address(Index i) const {
    return to_address(displaced(to_pointer(first), detail::wrapping_product(i, stride)));
  }
  [[nodiscard]] Range hull(Index i) const { return pattern.hull().moved(address(i)); }
  [[nodiscard]] Range hull() const { return sim::hull(hull(0), hull(count - 1)); }

  /// Appends the bytes of all the items.
  void list(Ranges& ranges) const;
};

void for_each_touch(const backend::Operation& operation, detail::FunctionRef<const Touch&> visit);

}  // namespace shoal::sim
