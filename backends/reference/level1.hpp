#pragma once

#include "ops/blas/accumulate.hpp"
#include "ops/blas/fill.hpp"
#include "ops/blas/level1.hpp"

namespace shoal::reference {

/// Follows the definition of `Level1`, one element at a time.
void run(const ops::Level1& op);
void run(const ops::FillViews& op);
void run(const ops::Accumulate& op);

}  // namespace shoal::reference
