#pragma once

#include "ops/aliasing/accesses.hpp"

// Refuses, with `InvalidArgument`, a call that writes memory which it also reads or writes under
// another name.
namespace shoal::ops {

/// Compares one output with its own items and with the other arguments.
void check_output_is_apart(const Accesses& call, const Access& output);

/// Finds what a constant time for each item can: any overlap of lone and strided views, any within
/// one item, and items that start at one address.
inline void check_aliasing(const Accesses& call) {
  for (const Access& output : call.all()) {
    if (!output.written) {
      continue;
    }
    bool suspect = output.may_repeat;
    for (const Access& other : call.all()) {
      suspect |= &other != &output && other.hull.meets(output.hull);
    }
    if (suspect) [[unlikely]] {
      check_output_is_apart(call, output);
    }
  }
}

/// Finds the rest: any overlap between two items of batches. It sorts, so it is for plans.
void check_lists_fully(const Accesses& call);

}  // namespace shoal::ops
