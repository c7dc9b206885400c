#include "cpu/host_blas/host_blas.hpp"

namespace shoal::cpu {

bool suits_host_blas(const ops::Operation& /*operation*/) { return false; }
bool run_in_host_blas(const ops::Operation& /*operation*/) { return false; }

}  // namespace shoal::cpu
