// What people write today: a parallel loop over the items that calls a BLAS for each.
#pragma once

#include "measure/operands.hpp"
#include "measure/timing.hpp"
#include "shared_library.hpp"

namespace shoal::bench {

/// An OpenMP loop on `threads` threads over the Fortran interface of `blas`, with 32-bit integers.
measure::Runner blas_loop(const SharedLibrary& blas, measure::Operands& operands, int threads);

}  // namespace shoal::bench
