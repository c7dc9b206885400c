#pragma once

#include "calls/call.hpp"

#include <span>

// Singular and indefinite items. What tells of them goes to pinned memory, and is read once the
// call is over, so that nothing holds up the queue.
namespace shoal::python {

enum class Defect { singular, indefinite, zero_on_diagonal, not_finite };

/// The user's `info`, for a batch of this shape. It must lie apart from `out` and the `inputs`.
std::span<std::int32_t> take_info(Call& call, nb::handle info, const Shape& batch,
                                  const std::vector<Stack>& inputs);

/// Where a routine writes a code for each item of `a`. The job then raises any that is not 0.
std::span<std::int32_t> checked_codes(Call& call, const Stack& a, Defect defect);

/// The same for the items of a fused function. With `bad_argument` the error is no `LinAlgError`.
std::span<std::int32_t> checked_codes(Call& call, std::string_view argument, const Shape& batch,
                                      std::function<std::string(Index item, Index code)> complaint,
                                      bool bad_argument);

/// Where to copy the diagonals of `a`. The job then looks for a zero in each.
Stack checked_diagonals(Call& call, const Stack& a);

}  // namespace shoal::python
