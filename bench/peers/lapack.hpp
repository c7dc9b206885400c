// The peers' potrf, getrf, potrs, getrs and getri, on plain batches of square doubles. Any other
// workload gets no ways.
#pragma once

#include "peers/peer.hpp"
#include "peers/shared_library.hpp"

namespace shoal::bench {

/// OpenMP loops over the Fortran interface of `lapack`.
Ways lapack_loops(const SharedLibrary& lapack, measure::Operands& operands, int threads);

/// MKL's batch call, where it has one.
Ways mkl_lapack_batch(const SharedLibrary& mkl, measure::Operands& operands, int threads);

}  // namespace shoal::bench
