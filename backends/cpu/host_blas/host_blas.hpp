#pragma once

#include "ops/operation.hpp"

// With SHOAL_HOST_BLAS, large items go to the BLAS that the library is linked with.
namespace shoal::cpu {

/// Whether all items are large, and lie as the Fortran interface can describe them.
bool suits_host_blas(const ops::Operation& operation);

/// Returns false, having done nothing, unless it suits and every alpha is other than 0.
bool run_in_host_blas(const ops::Operation& operation);

}  // namespace shoal::cpu
