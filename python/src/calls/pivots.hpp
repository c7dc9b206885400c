#pragma once

#include "calls/call.hpp"

#include <span>

// The library keeps a batch's pivots in one vector. Python sees an array with the batch's axes, or
// a list of vectors.
namespace shoal::python {

/// Of the array that holds all pivots of `a`.
Shape pivots_shape(const Stack& a);
std::span<std::int32_t> span_of(const Tensor& contiguous);

/// That array as the user gets it: for a list, cut into a view for each item.
nb::object pivots_for_user(const Stack& a, const nb::object& array);
/// The other way. The job checks that each is a row of its matrix.
Tensor take_pivots(Call& call, const Stack& lu, nb::handle object);
/// Packed, apart from `out`, and repeated for each item unless the matrix is shared.
std::span<std::int32_t> pivots_for(Call& call, const Stack& broadcast_lu, const Tensor& pivots);

}  // namespace shoal::python
