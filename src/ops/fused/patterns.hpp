#pragma once

#include "ops/fused/function.hpp"
#include "ops/fused/pointwise.hpp"

namespace shoal::ops {

/// Where a step's value has structural zeros. A pattern of `inputs` that nobody else holds may be
/// changed in place.
Pattern pattern_of(const Function& function, const Step& step, std::array<Pattern, 3> inputs);

/// Null if it has no zero after all.
Pattern unless_full(Pattern pattern);

}  // namespace shoal::ops
