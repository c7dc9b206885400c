// Checks that what is about to be timed computes the right thing, and what was timed stayed sane.
#pragma once

#include <shoal/index.hpp>

#include <optional>

#include "measure/host_array.hpp"
#include "measure/workload.hpp"

namespace shoal::measure {

/// The first item for which `result` is not the output of one call on `workload`.
///
/// Both sides of the routine's equation are applied to a vector (Freivalds' check). That costs
/// O(n^2) for each item, so every element of every item is checked however large they are.
std::optional<Index> first_wrong_item(const Workload& workload, const HostArray& result);

/// Whether there is no NaN, infinity or subnormal number, any of which can change a kernel's speed.
bool is_finite_and_normal(const HostArray& values, Type type);

}  // namespace shoal::measure
