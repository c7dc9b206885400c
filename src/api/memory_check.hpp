#pragma once

#include "ops/aliasing/arguments.hpp"
#include "runtime/plans/plan_memory.hpp"

namespace shoal::api {

/// The last of a call's checks: that its arguments lie apart, and inside their buffers. `plan` is
/// null unless one is being made.
void check_memory(const ops::Arguments& call, runtime::PlanMemory* plan);

}  // namespace shoal::api
