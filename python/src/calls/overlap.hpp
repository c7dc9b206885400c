#pragma once

#include "calls/stack.hpp"

// The library leaves overlap between operands undefined, which Python's users do not expect.
namespace shoal::python {

/// Whether both are the same elements in the same places.
bool are_same(const Stack& first, const Stack& second);
/// False only if they share no byte. It goes by each array's first and last address.
bool may_overlap(const Stack& first, const Stack& second);

}  // namespace shoal::python
