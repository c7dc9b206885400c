#pragma once

#include "ops/linalg/lapack.hpp"

namespace shoal::reference {

/// Computes the whole batch on the calling thread.
void run(const ops::Lapack& op);

}  // namespace shoal::reference
