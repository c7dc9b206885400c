#pragma once

#include "ops/aliasing/aliasing.hpp"

namespace shoal::runtime {
class PlanMemory;
}

namespace shoal::ops {

/// Has the plan check each argument against its buffer, and note that buffer.
void use_in_plan(const Accesses& call, runtime::PlanMemory& plan);

/// A view of the wrong size runs into its neighbours, and that is the cause to name. It is called
/// while an overlap is being refused, and returns only if sim is about to report that view.
void blame_overrun_or_rethrow(const Accesses& call);

/// The last of a call's checks. `plan` is null unless one is being made.
inline void check_memory(const Accesses& call, runtime::PlanMemory* plan) {
  if (plan != nullptr) {
    use_in_plan(call, *plan);
  }
  try {
    check_aliasing(call);
  } catch (const InvalidArgument&) {
    blame_overrun_or_rethrow(call);
  }
  if (plan != nullptr) {
    check_lists_fully(call);
  }
}

}  // namespace shoal::ops
