#pragma once

#include "ops/operation.hpp"
#include "sim/checks/pattern.hpp"
#include "sim/memory/range.hpp"

#include <shoal/detail/function.hpp>

// Exactly which bytes an operation reads and writes.
namespace shoal::sim {

/// A scalar that the device reads when the work runs.
struct IndirectScalar {
  const void* address = nullptr;
  math::ElementType type = math::ElementType::f32;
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
  bool in_place = false;  ///< Whether it is both X and Y of a level-1 call.
  /// If it is set and holds 0, nothing is read after all.
  IndirectScalar unless_zero = {};
  /// The caller's number for the first of them, where the lowering has kept it.
  std::optional<Index> item = std::nullopt;

  [[nodiscard]] Address address(Index i) const {
    return to_address(displaced(to_pointer(first), detail::wrapping_product(i, stride)));
  }
  [[nodiscard]] Range hull(Index i) const { return pattern.hull().moved(address(i)); }
  /// It is empty, or starts below 0, if an absurd size makes the addresses wrap.
  [[nodiscard]] Range hull() const {
    return {hull(stride < 0 ? count - 1 : 0).begin, hull(stride < 0 ? 0 : count - 1).end};
  }

  /// Appends the bytes of all the items.
  void list(Ranges& ranges) const;
};

void for_each_touch(const ops::Operation& operation, detail::FunctionRef<const Touch&> visit);

/// A copy may pass unwritten bytes on, but a conversion computes with them.
bool moves_bits(const ops::Operation& operation);

}  // namespace shoal::sim
