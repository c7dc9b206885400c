#pragma once

#include "blas/aliasing.hpp"

namespace shoal::runtime {
class PlanMemory;
}

namespace shoal::blas {

/// Has the plan check each argument against its buffer, and note that buffer.
void use_in_plan(const Accesses& call, runtime::PlanMemory& plan);

/// The last of a call's checks. `plan` is null unless one is being made.
inline void check_memory(const Accesses& call, runtime::PlanMemory* plan) {
  if (plan != nullptr) {
    use_in_plan(call, *plan);
  }
  check_aliasing(call);
  if (plan != nullptr) {
    check_lists_fully(call);
  }
}

}  // namespace shoal::blas
