// The batch that a measurement runs on, with its data.
#pragma once

#include <shoal/index.hpp>

#include "testkit/problem.hpp"

#include <optional>

#include "measure/form.hpp"
#include "measure/operation.hpp"

namespace shoal::measure {

/// How often in a row a routine may be applied to a workload with its data sure to stay finite and
/// normal, in single precision too.
inline constexpr int safe_repeats = 1280;

struct BatchShape {
  Extent size = 16;  ///< Of every item, or of the largest if `mixed`.
  /// Whether each item draws its m from 1 to `size.m`. Its n and k follow, where they equal that.
  bool mixed = false;
  std::optional<Index> count{};        ///< Without it, as many items as fill `working_set`.
  Index working_set = Index{1} << 20;  ///< The bytes of all matrices together.
  Form form{};
};

/// Flops as LAPACK Working Note 41 counts them, and the bytes that must move if each element in use
/// is read once, and written once if it is a result.
struct Work {
  double flops = 0;
  double bytes = 0;
};

/// A call with a stored diagonal and alpha = beta = 1, which is the case that every peer has.
struct Workload {
  Operation operation;
  BatchShape shape;  ///< With the sizes that the routine lacks replaced.
  testkit::Problem problem;
  Work work{};            ///< Of one call.
  Index working_set = 0;  ///< The bytes of all operands that the call takes.
};

/// Throws `OutOfMemory` if measuring such a batch would not fit in this machine's memory.
void require_memory(Operation operation, const BatchShape& shape);

/// Seeded random data with no zeros: the same arguments give the same workload. The
/// routine must have the form.
Workload make_workload(Operation operation, const BatchShape& shape);

}  // namespace shoal::measure
