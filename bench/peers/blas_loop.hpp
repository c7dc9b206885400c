// What people write today: a parallel loop over the items that calls a BLAS for each.
#pragma once

#include "peers/parallel.hpp"
#include "peers/shared_library.hpp"

namespace shoal::bench {

/// OpenMP loops on `threads` threads over the Fortran interface of `blas`, with 32-bit integers.
/// Below level 3 there are some for axpy, dot and gemv; for LAPACK, see `lapack_loops`.
Ways blas_loops(const SharedLibrary& blas, measure::Operands& operands, int threads);

}  // namespace shoal::bench
