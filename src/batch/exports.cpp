// The names of MKL and OpenBLAS. Each only describes its arguments.

#include "batch/library.hpp"

#include <concepts>

using shoal::batch::run;
using shoal::detail::BatchBlasCall;
using shoal::detail::BatchLuCall;
using shoal::detail::element_type;
using shoal::detail::Routine;

namespace {

// CBLAS passes a real scalar by value, and a complex one by its address.
const void* address(const std::floating_point auto& scalar) { return &scalar; }
const void* address(const void* scalar) { return scalar; }

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
#define SHOAL_LU(x, T, suffix, Int)                                                              \
  extern "C" SHOAL_API void x##getrf_batch_strided##suffix(                                      \
      const Int* m, const Int* n, void* a, const Int* lda, const Int* stride_a, Int* pivots,     \
      const Int* stride_pivots, const Int* count, Int* info) {                                   \
    run(BatchLuCall{#x "getrf_batch_strided",                                                    \
                    Routine::getrf,                                                              \
                    element_type<T>,                                                             \
                    sizeof(Int) == 8,                                                            \
                    'n',                                                                         \
                    *m,                                                                          \
                    *n,                                                                          \
                    {a, *lda, *stride_a},                                                        \
                    pivots,                                                                      \
                    *stride_pivots,                                                              \
                    {},                                                                          \
                    *count,                                                                      \
                    info});                                                                      \
  }                                                                                              \
  extern "C" SHOAL_API void x##getrs_batch_strided##suffix(                                      \
      const char* trans, const Int* n, const Int* columns, const void* a, const Int* lda,        \
      const Int* stride_a, const Int* pivots, const Int* stride_pivots, void* b, const Int* ldb, \
      const Int* stride_b, const Int* count, Int* info) {                                        \
    run(BatchLuCall{#x "getrs_batch_strided",                                                    \
                    Routine::getrs,                                                              \
                    element_type<T>,                                                             \
                    sizeof(Int) == 8,                                                            \
                    *trans,                                                                      \
                    *n,                                                                          \
                    *columns,                                                                    \
                    {a, *lda, *stride_a},                                                        \
                    pivots,                                                                      \
                    *stride_pivots,                                                              \
                    {b, *ldb, *stride_b},                                                        \
                    *count,                                                                      \
                    info});                                                                      \
  }                                                                                              \
  extern "C" SHOAL_API void x##getri_oop_batch_strided##suffix(                                  \
      const Int* n, const void* a, const Int* lda, const Int* stride_a, const Int* pivots,       \
      const Int* stride_pivots, void* inverse, const Int* ldi, const Int* stride_i,              \
      const Int* count, Int* info) {                                                             \
    run(BatchLuCall{#x "getri_oop_batch_strided",                                                \
                    Routine::getri,                                                              \
                    element_type<T>,                                                             \
                    sizeof(Int) == 8,                                                            \
                    'n',                                                                         \
                    *n,                                                                          \
                    *n,                                                                          \
                    {a, *lda, *stride_a},                                                        \
                    pivots,                                                                      \
                    *stride_pivots,                                                              \
                    {inverse, *ldi, *stride_i},                                                  \
                    *count,                                                                      \
                    info});                                                                      \
  }

#define SHOAL_BATCH_CALLS(x, X, T, Scalar)                                                         \
  extern "C" SHOAL_API void cblas_##x##gemm_batch(                                                 \
      int layout, const int* trans_a, const int* trans_b, const int* m, const int* n,              \
      const int* k, const T* alpha, const T** a, const int* lda, const T** b, const int* ldb,      \
      const T* beta, T** c, const int* ldc, int count, const int* sizes) {                         \
    run(BatchBlasCall{.name = __func__,                                                            \
                      .routine = Routine::gemm,                                                    \
                      .type = element_type<T>,                                                     \
                      .layout = &layout,                                                           \
                      .trans_a = trans_a,                                                          \
                      .trans_b = trans_b,                                                          \
                      .m = m,                                                                      \
                      .n = n,                                                                      \
                      .k = k,                                                                      \
                      .alpha = alpha,                                                              \
                      .beta = beta,                                                                \
                      .operands = {a, b, c},                                                       \
                      .lds = {lda, ldb, ldc},                                                      \
                      .count = count,                                                              \
                      .sizes = sizes});                                                            \
  }                                                                                                \
  extern "C" SHOAL_API void x##gemm_batch_(                                                        \
      const char* trans_a, const char* trans_b, const int* m, const int* n, const int* k,          \
      const T* alpha, const T** a, const int* lda, const T** b, const int* ldb, const T* beta,     \
      T** c, const int* ldc, const int* count, const int* sizes) {                                 \
    run(BatchBlasCall{.name = #X "GEMM_BATCH ",                                                    \
                      .routine = Routine::gemm,                                                    \
                      .type = element_type<T>,                                                     \
                      .layout = nullptr,                                                           \
                      .trans_a = trans_a,                                                          \
                      .trans_b = trans_b,                                                          \
                      .m = m,                                                                      \
                      .n = n,                                                                      \
                      .k = k,                                                                      \
                      .alpha = alpha,                                                              \
                      .beta = beta,                                                                \
                      .operands = {a, b, c},                                                       \
                      .lds = {lda, ldb, ldc},                                                      \
                      .count = *count,                                                             \
                      .sizes = sizes});                                                            \
  }                                                                                                \
  extern "C" SHOAL_API void cblas_##x##trsm_batch(                                                 \
      int layout, const int* side, const int* uplo, const int* trans, const int* diag,             \
      const int* m, const int* n, const T* alpha, const T** a, const int* lda, T** b,              \
      const int* ldb, int count, const int* sizes) {                                               \
    run(BatchBlasCall{.name = __func__,                                                            \
                      .routine = Routine::trsm,                                                    \
                      .type = element_type<T>,                                                     \
                      .layout = &layout,                                                           \
                      .side = side,                                                                \
                      .uplo = uplo,                                                                \
                      .trans_a = trans,                                                            \
                      .diag = diag,                                                                \
                      .m = m,                                                                      \
                      .n = n,                                                                      \
                      .alpha = alpha,                                                              \
                      .operands = {a, b},                                                          \
                      .lds = {lda, ldb},                                                           \
                      .count = count,                                                              \
                      .sizes = sizes});                                                            \
  }                                                                                                \
  extern "C" SHOAL_API void cblas_##x##syrk_batch(                                                 \
      int layout, const int* uplo, const int* trans, const int* n, const int* k, const T* alpha,   \
      const T** a, const int* lda, const T* beta, T** c, const int* ldc, int count,                \
      const int* sizes) {                                                                          \
    run(BatchBlasCall{.name = __func__,                                                            \
                      .routine = Routine::syrk,                                                    \
                      .type = element_type<T>,                                                     \
                      .layout = &layout,                                                           \
                      .uplo = uplo,                                                                \
                      .trans_a = trans,                                                            \
                      .n = n,                                                                      \
                      .k = k,                                                                      \
                      .alpha = alpha,                                                              \
                      .beta = beta,                                                                \
                      .operands = {a, c},                                                          \
                      .lds = {lda, ldc},                                                           \
                      .count = count,                                                              \
                      .sizes = sizes});                                                            \
  }                                                                                                \
  extern "C" SHOAL_API void cblas_##x##gemv_batch(                                                 \
      int layout, const int* trans, const int* m, const int* n, const T* alpha, const T** a,       \
      const int* lda, const T** v, const int* incx, const T* beta, T** y, const int* incy,         \
      int count, const int* sizes) {                                                               \
    run(BatchBlasCall{.name = __func__,                                                            \
                      .routine = Routine::gemv,                                                    \
                      .type = element_type<T>,                                                     \
                      .layout = &layout,                                                           \
                      .trans_a = trans,                                                            \
                      .m = m,                                                                      \
                      .n = n,                                                                      \
                      .alpha = alpha,                                                              \
                      .beta = beta,                                                                \
                      .operands = {a, v, y},                                                       \
                      .lds = {lda, incx, incy},                                                    \
                      .count = count,                                                              \
                      .sizes = sizes});                                                            \
  }                                                                                                \
  extern "C" SHOAL_API void cblas_##x##gemm_batch_strided(                                         \
      int layout, int trans_a, int trans_b, int m, int n, int k, Scalar alpha, const T* a,         \
      int lda, int stride_a, const T* b, int ldb, int stride_b, Scalar beta, T* c, int ldc,        \
      int stride_c, int count) {                                                                   \
    run(BatchBlasCall{.name = __func__,                                                            \
                      .routine = Routine::gemm,                                                    \
                      .type = element_type<T>,                                                     \
                      .layout = &layout,                                                           \
                      .trans_a = &trans_a,                                                         \
                      .trans_b = &trans_b,                                                         \
                      .m = &m,                                                                     \
                      .n = &n,                                                                     \
                      .k = &k,                                                                     \
                      .alpha = address(alpha),                                                     \
                      .beta = address(beta),                                                       \
                      .operands = {a, b, c},                                                       \
                      .lds = {&lda, &ldb, &ldc},                                                   \
                      .count = count,                                                              \
                      .strided = true,                                                             \
                      .strides = {stride_a, stride_b, stride_c}});                                 \
  }                                                                                                \
  extern "C" SHOAL_API void cblas_##x##trsm_batch_strided(                                         \
      int layout, int side, int uplo, int trans, int diag, int m, int n, Scalar alpha, const T* a, \
      int lda, int stride_a, T* b, int ldb, int stride_b, int count) {                             \
    run(BatchBlasCall{.name = __func__,                                                            \
                      .routine = Routine::trsm,                                                    \
                      .type = element_type<T>,                                                     \
                      .layout = &layout,                                                           \
                      .side = &side,                                                               \
                      .uplo = &uplo,                                                               \
                      .trans_a = &trans,                                                           \
                      .diag = &diag,                                                               \
                      .m = &m,                                                                     \
                      .n = &n,                                                                     \
                      .alpha = address(alpha),                                                     \
                      .operands = {a, b},                                                          \
                      .lds = {&lda, &ldb},                                                         \
                      .count = count,                                                              \
                      .strided = true,                                                             \
                      .strides = {stride_a, stride_b}});                                           \
  }                                                                                                \
  extern "C" SHOAL_API void cblas_##x##syrk_batch_strided(                                         \
      int layout, int uplo, int trans, int n, int k, Scalar alpha, const T* a, int lda,            \
      int stride_a, Scalar beta, T* c, int ldc, int stride_c, int count) {                         \
    run(BatchBlasCall{.name = __func__,                                                            \
                      .routine = Routine::syrk,                                                    \
                      .type = element_type<T>,                                                     \
                      .layout = &layout,                                                           \
                      .uplo = &uplo,                                                               \
                      .trans_a = &trans,                                                           \
                      .n = &n,                                                                     \
                      .k = &k,                                                                     \
                      .alpha = address(alpha),                                                     \
                      .beta = address(beta),                                                       \
                      .operands = {a, c},                                                          \
                      .lds = {&lda, &ldc},                                                         \
                      .count = count,                                                              \
                      .strided = true,                                                             \
                      .strides = {stride_a, stride_c}});                                           \
  }                                                                                                \
  extern "C" SHOAL_API void cblas_##x##gemv_batch_strided(                                         \
      int layout, int trans, int m, int n, Scalar alpha, const T* a, int lda, int stride_a,        \
      const T* v, int incx, int stride_x, Scalar beta, T* y, int incy, int stride_y, int count) {  \
    run(BatchBlasCall{.name = __func__,                                                            \
                      .routine = Routine::gemv,                                                    \
                      .type = element_type<T>,                                                     \
                      .layout = &layout,                                                           \
                      .trans_a = &trans,                                                           \
                      .m = &m,                                                                     \
                      .n = &n,                                                                     \
                      .alpha = address(alpha),                                                     \
                      .beta = address(beta),                                                       \
                      .operands = {a, v, y},                                                       \
                      .lds = {&lda, &incx, &incy},                                                 \
                      .count = count,                                                              \
                      .strided = true,                                                             \
                      .strides = {stride_a, stride_x, stride_y}});                                 \
  }                                                                                                \
  SHOAL_LU(x, T, , std::int32_t)                                                                   \
  SHOAL_LU(x, T, _, std::int32_t)                                                                  \
  SHOAL_LU(x, T, _64, std::int64_t)

SHOAL_BATCH_CALLS(s, S, float, float)
SHOAL_BATCH_CALLS(d, D, double, double)
SHOAL_BATCH_CALLS(c, C, std::complex<float>, const void*)
SHOAL_BATCH_CALLS(z, Z, std::complex<double>, const void*)
// NOLINTEND(readability-identifier-naming)
