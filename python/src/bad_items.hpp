#pragma once

#include "call.hpp"

#include <span>

// Singular and indefinite items. What tells of them goes to pinned memory, and is read once the
// call is over, so that nothing holds up the queue.
namespace shoal::python {

enum class Defect { singular, indefinite };

/// Where a factorisation of `a` writes its codes: to the user's `info`, or if that is None to
/// memory that is checked afterwards.
std::span<std::int32_t> codes_for(Call& call, const Stack& a, nb::handle info, Defect defect);

/// Where to copy the diagonals of `a`. The job then looks for a zero in each.
Stack checked_diagonals(Call& call, const Stack& a);

}  // namespace shoal::python
