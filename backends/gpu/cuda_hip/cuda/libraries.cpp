// The handles of cuBLAS, cuSOLVER and cuSPARSE, and cuBLAS's level 3.

#include "gpu/cuda_hip/vendor.hpp"

#include <cublas_v2.h>
#include <cusolverDn.h>

#include <algorithm>
#include <array>

namespace shoal::cuda {
namespace {

using cuda_hip::Batching;
using math::ElementType;

// C++ overloads these names, so their types are written out.
using Gemm = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                            const void*, const void*, cudaDataType, int, const void*, cudaDataType,
                            int, const void*, void*, cudaDataType, int, cublasComputeType_t,
                            cublasGemmAlgo_t);
using GemmStrided = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int,
                                   int, const void*, const void*, cudaDataType, int, long long,
                                   const void*, cudaDataType, int, long long, const void*, void*,
                                   cudaDataType, int, long long, int, cublasComputeType_t,
                                   cublasGemmAlgo_t);
using GemmPointers = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int,
                                    int, const void*, const void* const*, cudaDataType, int,
                                    const void* const*, cudaDataType, int, const void*,
                                    void* const*, cudaDataType, int, int, cublasComputeType_t,
                                    cublasGemmAlgo_t);
using GemmGrouped = cublasStatus_t(cublasHandle_t, const cublasOperation_t*,
                                   const cublasOperation_t*, const int*, const int*, const int*,
                                   const void*, const void* const*, cudaDataType, const int*,
                                   const void* const*, cudaDataType, const int*, const void*,
                                   void* const*, cudaDataType, const int*, int, const int*,
                                   cublasComputeType_t);
// The casts fail to compile unless the header agrees.
[[maybe_unused]] constexpr std::size_t prototypes_agree =
    sizeof(static_cast<Gemm*>(cublasGemmEx)) +
    sizeof(static_cast<GemmStrided*>(cublasGemmStridedBatchedEx)) +
    sizeof(static_cast<GemmPointers*>(cublasGemmBatchedEx));

cudaDataType data_type(ElementType type) {
  return math::visit_element(type, []<class T>(T) {
    return detail::is_complex<T> ? (sizeof(T) == 8 ? CUDA_C_32F : CUDA_C_64F)
                                 : (sizeof(T) == 4 ? CUDA_R_32F : CUDA_R_64F);
  });
}

cublasOperation_t operation_of(cuda_hip::Turn turn) {
  return std::array{CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C}.at(static_cast<std::size_t>(turn));
}

std::vector<cublasOperation_t> operations_of(const std::vector<cuda_hip::Turn>& turns) {
  std::vector<cublasOperation_t> operations(turns.size());
  std::ranges::transform(turns, operations.begin(), operation_of);
  return operations;
}

std::string symbol_of(Library library, const std::string& function) {
  return library == Library::blas     ? "cublas" + function + "_v2"
         : library == Library::solver ? "cusolverDn" + function
                                      : "cusparse" + function;
}

}  // namespace

std::string file_of(Library library) {
  return library == Library::driver   ? "libcuda.so.1"
         : library == Library::blas   ? "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR)
         : library == Library::solver ? "libcusolver.so." + std::to_string(CUSOLVER_VER_MAJOR)
                                      : "libcusparse.so.12";
}

int out_of_memory_status(Library library) {
  static_assert(CUSOLVER_STATUS_ALLOC_FAILED == 2);  // as cuSPARSE's is
  return library == Library::blas ? int{CUBLAS_STATUS_ALLOC_FAILED} : 2;
}

bool is_refusal(Library library, int status) {
  if (library == Library::solver) {
    return status == CUSOLVER_STATUS_NOT_INITIALIZED || status == CUSOLVER_STATUS_ALLOC_FAILED ||
           status == CUSOLVER_STATUS_INVALID_VALUE || status == CUSOLVER_STATUS_ARCH_MISMATCH ||
           status == CUSOLVER_STATUS_NOT_SUPPORTED;
  }
  return status == CUBLAS_STATUS_NOT_INITIALIZED || status == CUBLAS_STATUS_ALLOC_FAILED ||
         status == CUBLAS_STATUS_INVALID_VALUE || status == CUBLAS_STATUS_ARCH_MISMATCH ||
         status == CUBLAS_STATUS_NOT_SUPPORTED;
}

void* make_handle(Library library) {
  void* handle = nullptr;
  call_library(library, symbol_of(library, "Create"), &handle);
  return handle;
}

void set_stream(Library library, void* handle, cudaStream_t stream) {
  call_library(library, symbol_of(library, "SetStream"), handle, stream);
}

void reset_modes(Library library, void* handle) {
  if (library == Library::solver) {
    return;  // no user ever has its handle
  }
  call_library(library, symbol_of(library, "SetPointerMode"), handle,
               int{CUBLAS_POINTER_MODE_HOST});
  if (library == Library::blas) {
    call_library(library, "cublasSetMathMode", handle, int{CUBLAS_DEFAULT_MATH});
    call_library(library, "cublasSetAtomicsMode", handle, int{CUBLAS_ATOMICS_NOT_ALLOWED});
  }
}

cuda_hip::LibraryCall library_call(const cuda_hip::Products& p) {
  constexpr std::array names{"cublasGemmEx", "cublasGemmStridedBatchedEx", "cublasGemmBatchedEx",
                             "cublasGemmGroupedBatchedEx"};
  auto* const gemm =
      p.batching == Batching::grouped && math::is_complex(p.type)
          ? nullptr
          : try_function<void()>(Library::blas, names.at(static_cast<std::size_t>(p.batching)));
  if (gemm == nullptr) {
    return {};
  }
  return {
      "cuBLAS", kind_of(p),
      [p, gemm, op_a = operations_of(p.op_a), op_b = operations_of(p.op_b)](void* untyped,
                                                                            char* tables) {
        auto* const handle = static_cast<cublasHandle_t>(untyped);
        const cudaDataType data = data_type(p.type);
        // For float, only the pedantic mode is safe from a variable that turns TF32 on.
        const cublasComputeType_t compute =
            math::is_double(p.type) ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F_PEDANTIC;
        const auto list = [&](const cuda_hip::Items& items) {
          return static_cast<void* const*>(items.address(p.batching, tables));
        };
        switch (p.batching) {
          case Batching::one:
            return reinterpret_cast<Gemm*>(gemm)(handle, op_a[0], op_b[0], p.m[0], p.n[0], p.k[0],
                                                 p.alpha.get(), p.a.first, data, p.lda[0],
                                                 p.b.first, data, p.ldb[0], p.beta.get(), p.c.first,
                                                 data, p.ldc[0], compute, CUBLAS_GEMM_DEFAULT);
          case Batching::strided:
            return reinterpret_cast<GemmStrided*>(gemm)(
                handle, op_a[0], op_b[0], p.m[0], p.n[0], p.k[0], p.alpha.get(), p.a.first, data,
                p.lda[0], p.a.stride, p.b.first, data, p.ldb[0], p.b.stride, p.beta.get(),
                p.c.first, data, p.ldc[0], p.c.stride, p.counts[0], compute, CUBLAS_GEMM_DEFAULT);
          case Batching::pointer:
            return reinterpret_cast<GemmPointers*>(gemm)(
                handle, op_a[0], op_b[0], p.m[0], p.n[0], p.k[0], p.alpha.get(), list(p.a), data,
                p.lda[0], list(p.b), data, p.ldb[0], p.beta.get(), list(p.c), data, p.ldc[0],
                p.counts[0], compute, CUBLAS_GEMM_DEFAULT);
          case Batching::grouped: break;
        }
        return reinterpret_cast<GemmGrouped*>(gemm)(
            handle, op_a.data(), op_b.data(), p.m.data(), p.n.data(), p.k.data(), p.alpha.get(),
            list(p.a), data, p.lda.data(), list(p.b), data, p.ldb.data(), p.beta.get(), list(p.c),
            data, p.ldc.data(), static_cast<int>(p.m.size()), p.counts.data(), compute);
      }};
}

// Its complex trsm multiplies by the reciprocals of the diagonal, which gives NaN where that is
// subnormal or huge.
cuda_hip::LibraryCall library_call(const cuda_hip::Solves& s) {
  if (math::is_complex(s.type)) {
    return {};
  }
  auto* const trsm = try_function<void()>(
      Library::blas, std::string("cublas") + (math::is_double(s.type) ? "D" : "S") +
                         (s.batching == Batching::pointer ? "trsmBatched" : "trsm_v2"));
  if (trsm == nullptr) {
    return {};
  }
  return {"cuBLAS", kind_of(s), [s, trsm](void* handle, char* tables) {
            // The two types differ only in what the pointers point to, and the batch adds a count.
            const auto call = [&]<class... Count>(Count... more) {
              using Trsm = cublasStatus_t(cublasHandle_t, cublasSideMode_t, cublasFillMode_t,
                                          cublasOperation_t, cublasDiagType_t, int, int,
                                          const void*, const void*, int, void*, int, Count...);
              return reinterpret_cast<Trsm*>(trsm)(
                  static_cast<cublasHandle_t>(handle),
                  s.right ? CUBLAS_SIDE_RIGHT : CUBLAS_SIDE_LEFT,
                  s.upper ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER, operation_of(s.op),
                  s.unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT, s.m, s.n, s.alpha.get(),
                  s.a.address(s.batching, tables), s.lda, s.b.address(s.batching, tables), s.ldb,
                  more...);
            };
            return s.batching == Batching::pointer ? call(s.count) : call();
          }};
}

}  // namespace shoal::cuda
