#pragma once

#include "ops/aliasing/arguments.hpp"

// Refuses, with `InvalidArgument`, a call that writes memory which it also reads or writes under
// another name.
namespace shoal::ops {

/// Finds what a constant time for each item can: any overlap of lone and strided views, any within
/// one item, and items that start at one address.
void check_aliasing(const Arguments& call);

/// Finds the rest: any overlap between two items of batches. It sorts, so it is for plans.
void check_lists_fully(const Arguments& call);

}  // namespace shoal::ops
