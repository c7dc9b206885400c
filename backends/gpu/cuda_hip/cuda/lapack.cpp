// The batched LAPACK of cuSOLVER and cuBLAS.

#include "gpu/cuda_hip/vendor.hpp"
#include "gpu/kernels/staging_area.hpp"

#include <cublas_v2.h>
#include <cusolverDn.h>

namespace shoal::cuda {
namespace {

// The four types of a routine differ only in what the lists point to, so each is called through the
// header's prototype for `float`.
int call_lapack(void (*function)(), const cuda_hip::Systems& s, void* handle,
                gpu::StagingArea* area) {
  auto* const solver = static_cast<cusolverDnHandle_t>(handle);
  auto* const blas = static_cast<cublasHandle_t>(handle);
  auto* const a = reinterpret_cast<float**>(area->matrices);
  auto* const b = reinterpret_cast<float**>(area->sides);
  auto* const pivots = reinterpret_cast<int*>(area->data);
  switch (s.routine) {
    case cuda_hip::LapackRoutine::potrf:
      return reinterpret_cast<decltype(&cusolverDnSpotrfBatched)>(function)(
          solver, CUBLAS_FILL_MODE_LOWER, s.order, a, s.lda, area->info, s.count);
    case cuda_hip::LapackRoutine::potrs:
      return reinterpret_cast<decltype(&cusolverDnSpotrsBatched)>(function)(
          solver, CUBLAS_FILL_MODE_LOWER, s.order, s.columns, a, s.lda, b, s.ldb, area->info,
          s.count);
    case cuda_hip::LapackRoutine::getrf:
      return reinterpret_cast<decltype(&cublasSgetrfBatched)>(function)(
          blas, s.order, a, s.lda, pivots, area->info, s.count);
    case cuda_hip::LapackRoutine::getrs: break;
  }
  int bad_argument = 0;  // it is on the host, and says no more than the status does
  return reinterpret_cast<decltype(&cublasSgetrsBatched)>(function)(
      blas, s.transposed ? CUBLAS_OP_T : CUBLAS_OP_N, s.order, s.columns, a, s.lda, pivots, b,
      s.ldb, &bad_argument, s.count);
}

}  // namespace

// cuBLAS's complex trsm gives NaN where the diagonal is subnormal or huge, and U's may be either.
// A Cholesky factor has square roots there, which never are.
cuda_hip::LibraryCall library_call(const cuda_hip::Systems& s) {
  using cuda_hip::LapackRoutine;
  const bool cholesky = s.routine == LapackRoutine::potrf || s.routine == LapackRoutine::potrs;
  if (cholesky ? s.columns > 1 : math::is_complex(s.type)) {
    return {};
  }
  const Library library = cholesky ? Library::solver : Library::blas;
  const char letter = (math::is_complex(s.type) ? "CZ" : "SD")[math::is_double(s.type) ? 1 : 0];
  auto* const function =
      try_function<void()>(library, std::string(cholesky ? "cusolverDn" : "cublas") + letter +
                                        name_of(s.routine) + "Batched");
  if (function == nullptr) {
    return {};
  }
  return {cholesky ? "cuSOLVER" : "cuBLAS", kind_of(s),
          [s, function](void* handle, char* area) {
            return call_lapack(function, s, handle, reinterpret_cast<gpu::StagingArea*>(area));
          },
          library};
}

}  // namespace shoal::cuda
