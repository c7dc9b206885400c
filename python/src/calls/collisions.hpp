#pragma once

#include "arrays/tensor.hpp"

#include <span>

// Whether the user's arrays do share a byte. Views that only interleave do not, and a staged array
// counts where the user has it.
namespace shoal::python {

/// The positions of two arrays that share one; the same twice if an array overlaps itself.
std::optional<std::pair<Index, Index>> find_collision(std::span<const Tensor> arrays);
/// Whether `array`, which does not overlap itself, shares one with any of the others.
bool collides(const Tensor& array, std::span<const Tensor> others);

}  // namespace shoal::python
