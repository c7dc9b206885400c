#pragma once

#include "arrays/tensor.hpp"

namespace shoal::python {

/// `tensor[key]` for NumPy's basic indices: integers, slices, None and an ellipsis.
Tensor slice(const Tensor& tensor, nb::handle key);

}  // namespace shoal::python
