// The batch that a measurement runs on, with its data.
#pragma once

#include <shoal/index.hpp>

#include <optional>
#include <vector>

#include "measure/host_array.hpp"
#include "measure/operation.hpp"

namespace shoal::measure {

/// How often in a row a routine may be applied to a workload with its data sure to stay finite and
/// normal, in single precision too.
inline constexpr int safe_repeats = 1280;

/// The shape of a batch of square matrices.
struct BatchShape {
  Index size = 16;                     ///< The order of every item, or the largest if `mixed`.
  bool mixed = false;                  ///< Whether orders are drawn evenly from 1 to `size`.
  std::optional<Index> count{};        ///< Without it, as many items as fill `working_set`.
  Index working_set = Index{1} << 20;  ///< The bytes of all operands together.
};

/// One matrix of each operand: column-major, with no padding.
struct Item {
  Index order = 0;
  Index offset = 0;  ///< In elements, the same in every operand.
};

/// A call on the left side and the lower triangle, with a stored diagonal and alpha = beta = 1,
/// which is the case that every peer has.
struct Workload {
  Operation operation;
  BatchShape shape;
  std::vector<Item> items;
  Work work;    ///< Of one call.
  HostArray a;  ///< The first input.
  HostArray b;  ///< The second input; empty if the routine has none.
  HostArray c;  ///< The output before the call: C, or the B of trmm and trsm.

  [[nodiscard]] Index count() const { return std::ssize(items); }
  /// The bytes of all operands together.
  [[nodiscard]] Index working_set() const {
    return std::ssize(a.bytes()) + std::ssize(b.bytes()) + std::ssize(c.bytes());
  }
};

/// Throws `OutOfMemory` if measuring such a batch would not fit in this machine's memory.
void require_memory(Operation operation, const BatchShape& shape);

/// Seeded random data with no zeros: the same arguments give the same workload.
Workload make_workload(Operation operation, const BatchShape& shape);

}  // namespace shoal::measure
