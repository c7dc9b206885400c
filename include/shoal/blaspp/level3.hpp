#pragma once

#include <shoal/detail/blaspp_calls.hpp>

// A leading dimension is at least 1, even when empty. For a complex type, syrk and syr2k refuse
// `ConjTrans`, and herk and her2k refuse `Trans`.
namespace shoal::blaspp {

/// C = alpha op(A) op(B) + beta C.
template <class T, detail::IfElement<T> = 0>
void gemm(Layout layout, Op transA, Op transB, std::int64_t m, std::int64_t n, std::int64_t k,
          detail::Same<T> alpha, const detail::Same<T>* A, std::int64_t lda,
          const detail::Same<T>* B, std::int64_t ldb, detail::Same<T> beta, T* C, std::int64_t ldc,
          Queue& queue = detail::host_queue(), SourceLocation where = SourceLocation::current()) {
  detail::run(
      detail::gemm_call<T>(layout, transA, transB, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc),
      queue, where);
}

/// C = alpha A B + beta C, or alpha B A + beta C, for a symmetric A.
template <class T, detail::IfElement<T> = 0>
void symm(Layout layout, Side side, Uplo uplo, std::int64_t m, std::int64_t n,
          detail::Same<T> alpha, const detail::Same<T>* A, std::int64_t lda,
          const detail::Same<T>* B, std::int64_t ldb, detail::Same<T> beta, T* C, std::int64_t ldc,
          Queue& queue = detail::host_queue(), SourceLocation where = SourceLocation::current()) {
  detail::run(detail::symm_call<T>(detail::Routine::symm, layout, side, uplo, m, n, alpha, A, lda,
                                   B, ldb, beta, C, ldc),
              queue, where);
}

/// As `symm`, for a Hermitian A.
template <class T, detail::IfElement<T> = 0>
void hemm(Layout layout, Side side, Uplo uplo, std::int64_t m, std::int64_t n,
          detail::Same<T> alpha, const detail::Same<T>* A, std::int64_t lda,
          const detail::Same<T>* B, std::int64_t ldb, detail::Same<T> beta, T* C, std::int64_t ldc,
          Queue& queue = detail::host_queue(), SourceLocation where = SourceLocation::current()) {
  detail::run(detail::symm_call<T>(detail::Routine::hemm, layout, side, uplo, m, n, alpha, A, lda,
                                   B, ldb, beta, C, ldc),
              queue, where);
}

/// One triangle of C = alpha op(A) op(A)^T + beta C.
template <class T, detail::IfElement<T> = 0>
void syrk(Layout layout, Uplo uplo, Op trans, std::int64_t n, std::int64_t k, detail::Same<T> alpha,
          const detail::Same<T>* A, std::int64_t lda, detail::Same<T> beta, T* C, std::int64_t ldc,
          Queue& queue = detail::host_queue(), SourceLocation where = SourceLocation::current()) {
  detail::run(detail::rank_update_call<T>(detail::Routine::syrk, layout, uplo, trans, n, k, alpha,
                                          A, lda, {}, {}, beta, C, ldc),
              queue, where);
}

/// One triangle of C = alpha op(A) op(A)^H + beta C.
template <class T, detail::IfElement<T> = 0>
void herk(Layout layout, Uplo uplo, Op trans, std::int64_t n, std::int64_t k, real_type<T> alpha,
          const detail::Same<T>* A, std::int64_t lda, real_type<T> beta, T* C, std::int64_t ldc,
          Queue& queue = detail::host_queue(), SourceLocation where = SourceLocation::current()) {
  detail::run(detail::rank_update_call<T>(detail::Routine::herk, layout, uplo, trans, n, k, alpha,
                                          A, lda, {}, {}, beta, C, ldc),
              queue, where);
}

/// One triangle of C = alpha op(A) op(B)^T + alpha op(B) op(A)^T + beta C.
template <class T, detail::IfElement<T> = 0>
void syr2k(Layout layout, Uplo uplo, Op trans, std::int64_t n, std::int64_t k,
           detail::Same<T> alpha, const detail::Same<T>* A, std::int64_t lda,
           const detail::Same<T>* B, std::int64_t ldb, detail::Same<T> beta, T* C, std::int64_t ldc,
           Queue& queue = detail::host_queue(), SourceLocation where = SourceLocation::current()) {
  detail::run(detail::rank_update_call<T>(detail::Routine::syr2k, layout, uplo, trans, n, k, alpha,
                                          A, lda, B, ldb, beta, C, ldc),
              queue, where);
}

/// One triangle of C = alpha op(A) op(B)^H + conj(alpha) op(B) op(A)^H + beta C.
template <class T, detail::IfElement<T> = 0>
void her2k(Layout layout, Uplo uplo, Op trans, std::int64_t n, std::int64_t k,
           detail::Same<T> alpha, const detail::Same<T>* A, std::int64_t lda,
           const detail::Same<T>* B, std::int64_t ldb, real_type<T> beta, T* C, std::int64_t ldc,
           Queue& queue = detail::host_queue(), SourceLocation where = SourceLocation::current()) {
  detail::run(detail::rank_update_call<T>(detail::Routine::her2k, layout, uplo, trans, n, k, alpha,
                                          A, lda, B, ldb, beta, C, ldc),
              queue, where);
}

/// B = alpha op(A) B, or alpha B op(A), for a triangular A.
template <class T, detail::IfElement<T> = 0>
void trmm(Layout layout, Side side, Uplo uplo, Op trans, Diag diag, std::int64_t m, std::int64_t n,
          detail::Same<T> alpha, const detail::Same<T>* A, std::int64_t lda, T* B, std::int64_t ldb,
          Queue& queue = detail::host_queue(), SourceLocation where = SourceLocation::current()) {
  detail::run(detail::triangular_call<T>(detail::Routine::trmm, layout, side, uplo, trans, diag, m,
                                         n, alpha, A, lda, B, ldb),
              queue, where);
}

/// B = alpha op(A)^-1 B, or alpha B op(A)^-1, for a triangular A.
template <class T, detail::IfElement<T> = 0>
void trsm(Layout layout, Side side, Uplo uplo, Op trans, Diag diag, std::int64_t m, std::int64_t n,
          detail::Same<T> alpha, const detail::Same<T>* A, std::int64_t lda, T* B, std::int64_t ldb,
          Queue& queue = detail::host_queue(), SourceLocation where = SourceLocation::current()) {
  detail::run(detail::triangular_call<T>(detail::Routine::trsm, layout, side, uplo, trans, diag, m,
                                         n, alpha, A, lda, B, ldb),
              queue, where);
}

}  // namespace shoal::blaspp
