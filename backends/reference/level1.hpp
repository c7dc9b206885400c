#pragma once

#include "ops/blas/level1.hpp"

namespace shoal::reference {

/// Follows the definition of `Level1`, one element at a time.
void run(const ops::Level1& op);

}  // namespace shoal::reference
