#pragma once

#include <shoal/blaspp/queue.hpp>
#include <shoal/blaspp/types.hpp>
#include <shoal/level1.hpp>
#include <shoal/level3.hpp>

#include <span>
#include <vector>

// This layer's calls with their types erased, as they cross into the library. Not part of the API.
namespace shoal::blaspp::detail {

using shoal::detail::Routine;

template <class T>
std::complex<double> widened(const T& scalar) {
  return shoal::detail::Convert<std::complex<double>>::from(scalar);
}

/// A vector as the BLAS passes it: by its lowest address.
struct Strip {
  const void* data = nullptr;
  std::int64_t inc = 1;
};

struct VectorCall {
  Routine routine{};
  ElementType type{};
  SourceLocation where;
  std::int64_t n = 0;
  Strip x;
  Strip y = {};
  shoal::detail::Values alpha = {};
  shoal::detail::Values beta = {};
  void* result = nullptr;
};

enum class Level2Routine : std::uint8_t {
  gemv,
  ger,
  geru,
  hemv,
  symv,
  her,
  syr,
  her2,
  syr2,
  trmv,
  trsv
};

struct MatrixVectorCall {
  Level2Routine routine{};
  ElementType type{};
  SourceLocation where;
  Layout layout = Layout::ColMajor;
  Uplo uplo = Uplo::Lower;
  Op trans = Op::NoTrans;
  Diag diag = Diag::NonUnit;
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::complex<double> alpha = 1;
  const void* a = nullptr;
  std::int64_t lda = 0;
  Strip x = {};
  std::complex<double> beta = 1;
  Strip y = {};
};

/// One value or a vector of them, borrowed. Its size is -1 if the routine has no such argument.
template <class T>
struct List {
  const void* data = nullptr;
  std::int64_t size = -1;

  List() = default;
  template <class Value>
  List(const Value& value) noexcept : data(&value), size(1) {}
  template <class Value>
  List(const std::vector<Value>& values) noexcept
      : data(values.data()), size(static_cast<std::int64_t>(values.size())) {}
};

using SizeList = List<std::int64_t>;
using PointerList = List<const void*>;

struct MatrixCall {
  Routine routine{};
  ElementType type{};
  Layout layout = Layout::ColMajor;
  List<Side> side = {};
  List<Uplo> uplo = {};
  List<Op> trans = {};
  List<Op> trans_b = {};
  List<Diag> diag = {};
  SizeList m = {};
  SizeList n = {};
  SizeList k = {};
  List<void> alpha = {};
  PointerList a = {};
  SizeList lda = {};
  PointerList b = {};  // the output of trmm and trsm
  SizeList ldb = {};
  List<void> beta = {};
  PointerList c = {};
  SizeList ldc = {};
};

template <class T>
shoal::detail::Values plain(const T& value) noexcept {
  return {&value, 1, false, false, element_type<T>};
}

// One maker for each family of routines, with its arguments in the order of the BLAS.

template <class T>
VectorCall vector_call(Routine routine, SourceLocation where, std::int64_t n, Strip x, Strip y,
                       shoal::detail::Values alpha = {}, shoal::detail::Values beta = {}) {
  return {routine, element_type<T>, where, n, x, y, alpha, beta};
}

template <class T>
VectorCall reduction_call(Routine routine, SourceLocation where, std::int64_t n, Strip x, Strip y,
                          void* result) {
  return {routine, element_type<T>, where, n, x, y, {}, {}, result};
}

template <class T>
MatrixVectorCall symv_call(Level2Routine routine, SourceLocation where, Layout layout, Uplo uplo,
                           std::int64_t n, T alpha, const T* a, std::int64_t lda, Strip x, T beta,
                           Strip y) {
  return {.routine = routine,
          .type = element_type<T>,
          .where = where,
          .layout = layout,
          .uplo = uplo,
          .m = n,
          .n = n,
          .alpha = widened(alpha),
          .a = a,
          .lda = lda,
          .x = x,
          .beta = widened(beta),
          .y = y};
}

/// `uplo` has no effect on ger and geru, and her and syr have no `y`.
template <class T, class Scalar>
MatrixVectorCall outer_product_call(Level2Routine routine, SourceLocation where, Layout layout,
                                    Uplo uplo, std::int64_t m, std::int64_t n, Scalar alpha,
                                    Strip x, Strip y, const T* a, std::int64_t lda) {
  return {.routine = routine,
          .type = element_type<T>,
          .where = where,
          .layout = layout,
          .uplo = uplo,
          .m = m,
          .n = n,
          .alpha = widened(alpha),
          .a = a,
          .lda = lda,
          .x = x,
          .y = y};
}

template <class T>
MatrixVectorCall trmv_call(Level2Routine routine, SourceLocation where, Layout layout, Uplo uplo,
                           Op trans, Diag diag, std::int64_t n, const T* a, std::int64_t lda,
                           Strip x) {
  return {.routine = routine,
          .type = element_type<T>,
          .where = where,
          .layout = layout,
          .uplo = uplo,
          .trans = trans,
          .diag = diag,
          .m = n,
          .n = n,
          .a = a,
          .lda = lda,
          .x = x};
}

template <class T>
MatrixCall gemm_call(Layout layout, List<Op> trans, List<Op> trans_b, SizeList m, SizeList n,
                     SizeList k, List<void> alpha, PointerList a, SizeList lda, PointerList b,
                     SizeList ldb, List<void> beta, PointerList c, SizeList ldc) {
  return {.routine = Routine::gemm,
          .type = element_type<T>,
          .layout = layout,
          .trans = trans,
          .trans_b = trans_b,
          .m = m,
          .n = n,
          .k = k,
          .alpha = alpha,
          .a = a,
          .lda = lda,
          .b = b,
          .ldb = ldb,
          .beta = beta,
          .c = c,
          .ldc = ldc};
}

template <class T>
MatrixCall symm_call(Routine routine, Layout layout, List<Side> side, List<Uplo> uplo, SizeList m,
                     SizeList n, List<void> alpha, PointerList a, SizeList lda, PointerList b,
                     SizeList ldb, List<void> beta, PointerList c, SizeList ldc) {
  return {.routine = routine,
          .type = element_type<T>,
          .layout = layout,
          .side = side,
          .uplo = uplo,
          .m = m,
          .n = n,
          .alpha = alpha,
          .a = a,
          .lda = lda,
          .b = b,
          .ldb = ldb,
          .beta = beta,
          .c = c,
          .ldc = ldc};
}

/// syrk and herk have no `b` and no `ldb`.
template <class T>
MatrixCall rank_update_call(Routine routine, Layout layout, List<Uplo> uplo, List<Op> trans,
                            SizeList n, SizeList k, List<void> alpha, PointerList a, SizeList lda,
                            PointerList b, SizeList ldb, List<void> beta, PointerList c,
                            SizeList ldc) {
  return {.routine = routine,
          .type = element_type<T>,
          .layout = layout,
          .uplo = uplo,
          .trans = trans,
          .n = n,
          .k = k,
          .alpha = alpha,
          .a = a,
          .lda = lda,
          .b = b,
          .ldb = ldb,
          .beta = beta,
          .c = c,
          .ldc = ldc};
}

template <class T>
MatrixCall triangular_call(Routine routine, Layout layout, List<Side> side, List<Uplo> uplo,
                           List<Op> trans, List<Diag> diag, SizeList m, SizeList n,
                           List<void> alpha, PointerList a, SizeList lda, PointerList b,
                           SizeList ldb) {
  return {.routine = routine,
          .type = element_type<T>,
          .layout = layout,
          .side = side,
          .uplo = uplo,
          .trans = trans,
          .diag = diag,
          .m = m,
          .n = n,
          .alpha = alpha,
          .a = a,
          .lda = lda,
          .b = b,
          .ldb = ldb};
}

SHOAL_API void run(const VectorCall& call, Queue& queue);
SHOAL_API void run(const MatrixVectorCall& call, Queue& queue);
SHOAL_API void run(const MatrixCall& call, Queue& queue, SourceLocation where);
SHOAL_API void check(const MatrixCall& call, std::size_t batch, std::vector<std::int64_t>& info);
SHOAL_API void run(const MatrixCall& call, std::size_t batch, std::vector<std::int64_t>& info,
                   Queue& queue, SourceLocation where);
SHOAL_API void run(const MatrixCall& call, std::span<const std::size_t> groups,
                   std::vector<std::int64_t>& info, Queue& queue, SourceLocation where);

SHOAL_API void rotg(ElementType type, void* a, void* b, void* c, void* s, Queue& queue,
                    SourceLocation where);
SHOAL_API void rotmg(ElementType type, void* d1, void* d2, void* x1, const void* y1, void* param,
                     Queue& queue, SourceLocation where);

}  // namespace shoal::blaspp::detail
