// The doubles of what the plugin loads by name: the driver, cuBLAS, cuSOLVER and cuSPARSE.

#include "blas.hpp"
#include "lapack.hpp"
#include "triangle.hpp"

#include <cublas_v2.h>

#include <shoal/error.hpp>

#include <cstdlib>
#include <map>
#include <numeric>
#include <vector>

namespace shoal::cuda {
namespace {

Turn turn_of(cublasOperation_t op) {
  return op == CUBLAS_OP_N ? Turn::none : op == CUBLAS_OP_T ? Turn::transpose : Turn::adjoint;
}

ElementType element_of(cudaDataType type, cublasComputeType_t compute) {
  const bool wide = type == CUDA_R_64F || type == CUDA_C_64F;
  if (compute != (wide ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F_PEDANTIC)) {
    broken("cuBLAS was allowed to lower the precision");
  }
  return type == CUDA_R_32F   ? ElementType::f32
         : type == CUDA_R_64F ? ElementType::f64
         : wide               ? ElementType::c64
                              : ElementType::c32;
}

int gemm_strided(Handle* handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n,
                 int k, const void* alpha, const char* a, cudaDataType data, int lda,
                 long long a_step, const char* b, cudaDataType, int ldb, long long b_step,
                 const void* beta, char* c, cudaDataType, int ldc, long long c_step, int count,
                 cublasComputeType_t compute) {
  const ElementType type = element_of(data, compute);
  return multiply(handle, turn_of(op_a), turn_of(op_b), m, n, k, alpha, lda, ldb, beta, ldc, type,
                  count, [=, size = math::size_of(type)](int i) {
                    return std::array<const void*, 3>{a + i * a_step * size, b + i * b_step * size,
                                                      c + i * c_step * size};
                  });
}

int gemm_plain(Handle* handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k,
               const void* alpha, const char* a, cudaDataType data, int lda, const char* b,
               cudaDataType, int ldb, const void* beta, char* c, cudaDataType, int ldc,
               cublasComputeType_t compute) {
  return gemm_strided(handle, op_a, op_b, m, n, k, alpha, a, data, lda, 0, b, data, ldb, 0, beta, c,
                      data, ldc, 0, 1, compute);
}

int gemm_pointers(Handle* handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n,
                  int k, const void* alpha, List a, cudaDataType data, int lda, List b,
                  cudaDataType, int ldb, const void* beta, List c, cudaDataType, int ldc, int count,
                  cublasComputeType_t compute) {
  return multiply(handle, turn_of(op_a), turn_of(op_b), m, n, k, alpha, lda, ldb, beta, ldc,
                  element_of(data, compute), count, from_lists(a, b, c));
}

int gemm_grouped(Handle* handle, const cublasOperation_t* op_a, const cublasOperation_t* op_b,
                 const int* m, const int* n, const int* k, const char* alpha, List a,
                 cudaDataType data, const int* lda, List b, cudaDataType, const int* ldb,
                 const char* beta, List c, cudaDataType, const int* ldc, int groups,
                 const int* counts, cublasComputeType_t compute) {
  const ElementType type = element_of(data, compute);
  const int status = math::is_complex(type) ? int{CUBLAS_STATUS_NOT_SUPPORTED}
                                            : admit(std::accumulate(counts, counts + groups, 0));
  for (int g = 0, first = 0; g < groups && status == 0; first += counts[g++]) {
    enqueue_products(handle, turn_of(op_a[g]), turn_of(op_b[g]), m[g], n[g], k[g],
                     alpha + g * math::size_of(type), lda[g], ldb[g],
                     beta + g * math::size_of(type), ldc[g], type, counts[g],
                     from_lists(a + first, b + first, c + first));
  }
  return status;
}

template <ElementType Type, bool Batched>
int trsm(Handle* handle, cublasSideMode_t side, cublasFillMode_t fill, cublasOperation_t op,
         cublasDiagType_t diag, int m, int n, const void* alpha, const void* a, int lda,
         const void* b, int ldb, int count) {
  if (const int status = admit(Batched ? count : 1)) {
    return status;
  }
  gpu_double::enqueue(
      handle->stream, [=, scale = math::load_number(alpha, Type), items = Batched ? count : 1] {
        for (int i = 0; i < items; ++i) {
          solve(side == CUBLAS_SIDE_LEFT, fill == CUBLAS_FILL_MODE_LOWER, diag == CUBLAS_DIAG_UNIT,
                m, n, scale, {Batched ? static_cast<List>(a)[i] : a, lda, Type, turn_of(op)},
                {Batched ? static_cast<List>(b)[i] : b, ldb, Type});
        }
      });
  return 0;
}

// A context is its card's number plus one.
int get_context(std::intptr_t* context) {
  return gpu_double::require_runtime("cuCtxGetCurrent"), *context = gpu_double::current_card() + 1,
                                                         0;
}
int make_context_current(std::intptr_t context) {
  gpu_double::require_runtime("cuCtxSetCurrent");
  return gpu_double::set_current_card(static_cast<int>(context) - 1), 0;
}
int context_state(int card, unsigned* /*flags*/, int* active) {
  gpu_double::require_runtime("cuDevicePrimaryCtxGetState");
  return *active = int{gpu_double::has_context(card)}, 0;
}
int granularity(std::size_t* bytes) { return *bytes = 2U << 20U, 0; }

}  // namespace

void* find_symbol(Library library, const char* name) {
  [[maybe_unused]] static auto* const shared = gpu_double::find_in_libraries = find_symbol;
  static const auto* const symbols =
      new std::map{entry("cuCtxGetCurrent", get_context),
                   entry("cuCtxSetCurrent", make_context_current),
                   entry("cuDevicePrimaryCtxGetState", context_state),
                   entry("cuMemGetAllocationGranularity", granularity),
                   entry("cublasCreate_v2", create),
                   entry("cusolverDnCreate", create_solver),
                   entry("cusolverDnSetStream", bind_stream),
                   entry("cusparseCreate", create),
                   entry("cublasSetStream_v2", bind_stream),
                   entry("cusparseSetStream", bind_stream),
                   entry("cublasSetPointerMode_v2", set_mode),
                   entry("cusparseSetPointerMode", set_mode),
                   entry("cublasSetMathMode", set_mode),
                   entry("cublasSetAtomicsMode", set_mode),
                   entry("cublasGemmEx", gemm_plain),
                   entry("cublasGemmStridedBatchedEx", gemm_strided),
                   entry("cublasGemmBatchedEx", gemm_pointers),
                   entry("cublasGemmGroupedBatchedEx", gemm_grouped),
                   entry("cusolverDnSpotrfBatched", potrf<ElementType::f32>),
                   entry("cusolverDnSpotrsBatched", potrs<ElementType::f32>),
                   entry("cublasSgetrfBatched", getrf<ElementType::f32>),
                   entry("cublasSgetrsBatched", getrs<ElementType::f32>),
                   entry("cusolverDnDpotrfBatched", potrf<ElementType::f64>),
                   entry("cusolverDnDpotrsBatched", potrs<ElementType::f64>),
                   entry("cublasDgetrfBatched", getrf<ElementType::f64>),
                   entry("cublasDgetrsBatched", getrs<ElementType::f64>),
                   entry("cusolverDnCpotrfBatched", potrf<ElementType::c32>),
                   entry("cusolverDnCpotrsBatched", potrs<ElementType::c32>),
                   entry("cusolverDnZpotrfBatched", potrf<ElementType::c64>),
                   entry("cusolverDnZpotrsBatched", potrs<ElementType::c64>),
                   entry("cublasStrsm_v2", trsm<ElementType::f32, false>),
                   entry("cublasStrsmBatched", trsm<ElementType::f32, true>),
                   entry("cublasDtrsm_v2", trsm<ElementType::f64, false>),
                   entry("cublasDtrsmBatched", trsm<ElementType::f64, true>),
                   entry("cublasCtrsm_v2", trsm<ElementType::c32, false>),
                   entry("cublasCtrsmBatched", trsm<ElementType::c32, true>),
                   entry("cublasZtrsm_v2", trsm<ElementType::c64, false>),
                   entry("cublasZtrsmBatched", trsm<ElementType::c64, true>)};
  if (library != Library::driver && std::getenv("GPU_DOUBLE_NO_LIBRARIES") != nullptr) {
    throw Unavailable(file_of(library) + " cannot be used");
  }
  if (library != Library::driver) {
    gpu_double::require_libraries();
  }
  if (std::string_view(name).starts_with("cusolver") != (library == Library::solver)) {
    broken(file_of(library) + " was asked for " + name);
  }
  gpu_double::count(name);
  return symbols->at(name);
}

}  // namespace shoal::cuda
