// What people write today: a parallel loop over the items that calls a BLAS for each.
#pragma once

#include "peers/parallel.hpp"
#include "peers/shared_library.hpp"

namespace shoal::bench {

/// OpenMP loops on `threads` threads over the Fortran interface of `blas`, with 32-bit integers.
Ways blas_loops(const SharedLibrary& blas, const SharedBatch& batch, int threads);

}  // namespace shoal::bench
