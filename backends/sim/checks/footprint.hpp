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
  bool in_place = false;  ///< Whether it is an input and an output at once.
  /// If it is set and holds 0, nothing is read after all.
  IndirectScalar unless_zero = {};
  /// The caller's number for the first of them, if they are items of a batch.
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

/// The `outline` of a very long nested batch is some of its items, ever further apart. It takes no
/// longer for an absurd count than for a small one.
enum class Coverage : std::uint8_t { outline, all };

void for_each_touch(const ops::Operation& operation, Coverage coverage,
                    detail::FunctionRef<const Touch&> visit);

/// A copy may pass unwritten bytes on, but a conversion computes with them.
inline bool moves_bits(const ops::Nature& nature) {
  return nature.kind == OperationKind::copy && !nature.computes;
}

}  // namespace shoal::sim
