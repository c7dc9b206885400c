#pragma once

#include <shoal/blaspp/queue.hpp>
#include <shoal/blaspp/types.hpp>
#include <shoal/detail/routine.hpp>

#include <vector>

// This layer's calls with their types erased, as they cross into the library. Not part of the API.
namespace shoal::blaspp::detail {

using shoal::detail::Routine;

/// A borrowed number; null if the routine has none.
struct Scalar {
  const void* data = nullptr;
  ElementType type{};
};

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
  Scalar alpha = {};
  Scalar beta = {};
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
  Scalar alpha = {};  // none stands for 1
  const void* a = nullptr;
  std::int64_t lda = 0;
  Strip x = {};
  Scalar beta = {};  // the same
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
Scalar plain(const T& value) noexcept {
  return {&value, element_type<T>};
}

// One maker for each family of routines, with its arguments in the order of the BLAS.

template <class T>
VectorCall vector_call(Routine routine, SourceLocation where, std::int64_t n, Strip x, Strip y,
                       Scalar alpha = {}, Scalar beta = {}) {
  return {routine, element_type<T>, where, n, x, y, alpha, beta};
}

template <class T>
VectorCall reduction_call(Routine routine, SourceLocation where, std::int64_t n, Strip x, Strip y,
                          void* result) {
  return {routine, element_type<T>, where, n, x, y, {}, {}, result};
}

template <class T>
MatrixVectorCall product_call(Level2Routine routine, SourceLocation where, Layout layout, Uplo uplo,
                              Op trans, std::int64_t m, std::int64_t n, const T& alpha, const T* a,
                              std::int64_t lda, Strip x, const T& beta, Strip y) {
  return {routine,
          element_type<T>,
          where,
          layout,
          uplo,
          trans,
          Diag::NonUnit,
          m,
          n,
          plain(alpha),
          a,
          lda,
          x,
          plain(beta),
          y};
}

/// `uplo` has no effect on ger and geru, and her and syr have no `y`.
template <class T, class Factor>
MatrixVectorCall outer_product_call(Level2Routine routine, SourceLocation where, Layout layout,
                                    Uplo uplo, std::int64_t m, std::int64_t n, const Factor& alpha,
                                    Strip x, Strip y, const T* a, std::int64_t lda) {
  return {routine,
          element_type<T>,
          where,
          layout,
          uplo,
          Op::NoTrans,
          Diag::NonUnit,
          m,
          n,
          plain(alpha),
          a,
          lda,
          x,
          {},
          y};
}

template <class T>
MatrixVectorCall trmv_call(Level2Routine routine, SourceLocation where, Layout layout, Uplo uplo,
                           Op trans, Diag diag, std::int64_t n, const T* a, std::int64_t lda,
                           Strip x) {
  return {routine, element_type<T>, where, layout, uplo, trans, diag, n, n, {}, a, lda, x};
}

template <class T>
MatrixCall gemm_call(Layout layout, List<Op> trans, List<Op> trans_b, SizeList m, SizeList n,
                     SizeList k, List<void> alpha, PointerList a, SizeList lda, PointerList b,
                     SizeList ldb, List<void> beta, PointerList c, SizeList ldc) {
  return {Routine::gemm,
          element_type<T>,
          layout,
          {},
          {},
          trans,
          trans_b,
          {},
          m,
          n,
          k,
          alpha,
          a,
          lda,
          b,
          ldb,
          beta,
          c,
          ldc};
}

template <class T>
MatrixCall symm_call(Routine routine, Layout layout, List<Side> side, List<Uplo> uplo, SizeList m,
                     SizeList n, List<void> alpha, PointerList a, SizeList lda, PointerList b,
                     SizeList ldb, List<void> beta, PointerList c, SizeList ldc) {
  return {routine, element_type<T>, layout, side, uplo, {},  {},   {}, m,  n,
          {},      alpha,           a,      lda,  b,    ldb, beta, c,  ldc};
}

/// syrk and herk have no `b` and no `ldb`.
template <class T>
MatrixCall rank_update_call(Routine routine, Layout layout, List<Uplo> uplo, List<Op> trans,
                            SizeList n, SizeList k, List<void> alpha, PointerList a, SizeList lda,
                            PointerList b, SizeList ldb, List<void> beta, PointerList c,
                            SizeList ldc) {
  return {routine, element_type<T>, layout, {},  uplo, trans, {},   {}, {}, n,
          k,       alpha,           a,      lda, b,    ldb,   beta, c,  ldc};
}

template <class T>
MatrixCall triangular_call(Routine routine, Layout layout, List<Side> side, List<Uplo> uplo,
                           List<Op> trans, List<Diag> diag, SizeList m, SizeList n,
                           List<void> alpha, PointerList a, SizeList lda, PointerList b,
                           SizeList ldb) {
  return {routine, element_type<T>, layout, side, uplo, trans, {}, diag, m, n,
          {},      alpha,           a,      lda,  b,    ldb};
}

SHOAL_API void run(const VectorCall& call, Queue& queue);
SHOAL_API void run(const MatrixVectorCall& call, Queue& queue);
SHOAL_API void run(const MatrixCall& call, Queue& queue, SourceLocation where);
SHOAL_API void check(const MatrixCall& call, std::size_t batch, std::vector<std::int64_t>& info);
SHOAL_API void run(const MatrixCall& call, std::size_t batch, std::vector<std::int64_t>& info,
                   Queue& queue, SourceLocation where);
SHOAL_API void run(const MatrixCall& call, const std::vector<std::size_t>& groups,
                   std::vector<std::int64_t>& info, Queue& queue, SourceLocation where);

SHOAL_API void rotg(ElementType type, void* a, void* b, void* c, void* s, Queue& queue,
                    SourceLocation where);
SHOAL_API void rotmg(ElementType type, void* d1, void* d2, void* x1, const void* y1, void* param,
                     Queue& queue, SourceLocation where);

}  // namespace shoal::blaspp::detail
