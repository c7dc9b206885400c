#pragma once

#include "arrays/tensor.hpp"

namespace shoal::python {

/// `tensor[key]` for NumPy's basic indices: integers, slices, None and an ellipsis.
Tensor slice(const Tensor& tensor, nb::handle key);

/// The same elements in C's order, in a shape of as many. Nothing if no strides describe that.
std::optional<Tensor> reshaped_view(const Tensor& tensor, const Shape& shape);

}  // namespace shoal::python
