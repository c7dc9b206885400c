#pragma once

#include <cstdint>

// <blas.hh> includes this, so it is C++17.
namespace shoal::detail {

enum class Routine : std::uint8_t {
  gemm,
  symm,
  hemm,
  syrk,
  herk,
  syr2k,
  her2k,
  trmm,
  trsm,
  gemv,
  trsv,
  copy,
  convert,
  fill,
  swap,
  scal,
  axpy,
  summed_axpy,
  rot,
  rotm,
  divide,
  dot,
  dotu,
  nrm2,
  asum,
  iamax,
  potrf,
  potrs,
  potri,
  getrf,
  getrf_strict,  ///< It also takes a pivot for zero that is lost in the rounding of its own sum.
  getrs,
  getri,
  laswp,
  solve,
  solve_positive,
  inverse,
  determinant,
  slogdet,
  // These three are NumPy's, in which an infinity or a NaN goes through and is no failure.
  numpy_solve,
  numpy_inverse,
  numpy_cholesky,
  eigh,
  eigvalsh,
  svd,
  svdvals,
  qr,
  lstsq,
};

}  // namespace shoal::detail
