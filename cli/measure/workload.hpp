// The batch that a measurement runs on, with its data.
#pragma once

#include <shoal/index.hpp>

#include <optional>
#include <vector>

#include "measure/form.hpp"
#include "measure/host_array.hpp"
#include "measure/layout.hpp"
#include "measure/operation.hpp"

namespace shoal::measure {

/// How often in a row a routine may be applied to a workload with its data sure to stay finite and
/// normal, in single precision too.
inline constexpr int safe_repeats = 1280;

struct BatchShape {
  Extent size = 16;                    ///< Of every item, or of the largest if `mixed`.
  bool mixed = false;                  ///< Whether items are square, of orders from 1 to `size.m`.
  std::optional<Index> count{};        ///< Without it, as many items as fill `working_set`.
  Index working_set = Index{1} << 20;  ///< The bytes of all operands together.
  Form form{};
};

/// A call with a stored diagonal and alpha = beta = 1, which is the case that every peer has.
struct Workload {
  Operation operation;
  BatchShape shape;  ///< With its size fitted to the routine.
  std::vector<Item> items;
  std::vector<Index> targets;  ///< Each item's output, if they are summed.
  Index outputs = 0;
  Work work;    ///< Of one call.
  HostArray a;  ///< The first input.
  HostArray b;  ///< The second input; empty if the routine has none.
  HostArray c;  ///< The output before the call: C, or the B of trmm and trsm.

  [[nodiscard]] Index count() const { return std::ssize(items); }
  [[nodiscard]] Layout layout(const Item& item) const {
    return layout_of(operation.routine, shape.form, item);
  }
  /// Where the first item in memory lies; an equal one follows it directly, unless it is mixed.
  [[nodiscard]] Layout first_layout() const {
    const Index base = shape.form.misaligned ? 1 : 0;
    return layout({shape.size, base, base, base});
  }
  /// The items that are summed into each output, in their order.
  [[nodiscard]] std::vector<std::vector<Index>> items_by_output() const;
  /// The bytes of all operands together.
  [[nodiscard]] Index working_set() const {
    return std::ssize(a.bytes()) + std::ssize(b.bytes()) + std::ssize(c.bytes());
  }
};

/// Throws `OutOfMemory` if measuring such a batch would not fit in this machine's memory.
void require_memory(Operation operation, const BatchShape& shape);

/// Seeded random data with no zeros: the same arguments give the same workload. The
/// routine must have the form.
Workload make_workload(Operation operation, const BatchShape& shape);

}  // namespace shoal::measure
