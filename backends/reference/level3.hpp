#pragma once

#include "ops/blas/level3.hpp"

namespace shoal::reference {

/// Follows the definition of `Level3`, one element at a time.
void run(const ops::Level3& op);

}  // namespace shoal::reference
