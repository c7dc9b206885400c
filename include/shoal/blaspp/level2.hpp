#pragma once

#include <shoal/detail/blaspp_calls.hpp>

// Increments may be negative, but not 0. A leading dimension is at least 1, even when empty.
namespace shoal::blaspp {

/// y = alpha op(A) x + beta y. If `m` or `n` is 0, y is not even scaled.
template <class T, detail::IfElement<T> = 0>
void gemv(Layout layout, Op trans, std::int64_t m, std::int64_t n, detail::Same<T> alpha,
          const detail::Same<T>* A, std::int64_t lda, const detail::Same<T>* x, std::int64_t incx,
          detail::Same<T> beta, T* y, std::int64_t incy, Queue& queue = detail::host_queue(),
          SourceLocation where = SourceLocation::current()) {
  detail::run(detail::product_call<T>(detail::Level2Routine::gemv, where, layout, Uplo::Lower,
                                      trans, m, n, alpha, A, lda, {x, incx}, beta, {y, incy}),
              queue);
}

/// A = alpha x y^H + A.
template <class T, detail::IfElement<T> = 0>
void ger(Layout layout, std::int64_t m, std::int64_t n, detail::Same<T> alpha,
         const detail::Same<T>* x, std::int64_t incx, const detail::Same<T>* y, std::int64_t incy,
         T* A, std::int64_t lda, Queue& queue = detail::host_queue(),
         SourceLocation where = SourceLocation::current()) {
  detail::run(detail::outer_product_call<T>(detail::Level2Routine::ger, where, layout, Uplo::Lower,
                                            m, n, alpha, {x, incx}, {y, incy}, A, lda),
              queue);
}

/// A = alpha x y^T + A.
template <class T, detail::IfElement<T> = 0>
void geru(Layout layout, std::int64_t m, std::int64_t n, detail::Same<T> alpha,
          const detail::Same<T>* x, std::int64_t incx, const detail::Same<T>* y, std::int64_t incy,
          T* A, std::int64_t lda, Queue& queue = detail::host_queue(),
          SourceLocation where = SourceLocation::current()) {
  detail::run(detail::outer_product_call<T>(detail::Level2Routine::geru, where, layout, Uplo::Lower,
                                            m, n, alpha, {x, incx}, {y, incy}, A, lda),
              queue);
}

/// y = alpha A x + beta y, for a Hermitian A.
template <class T, detail::IfElement<T> = 0>
void hemv(Layout layout, Uplo uplo, std::int64_t n, detail::Same<T> alpha, const detail::Same<T>* A,
          std::int64_t lda, const detail::Same<T>* x, std::int64_t incx, detail::Same<T> beta, T* y,
          std::int64_t incy, Queue& queue = detail::host_queue(),
          SourceLocation where = SourceLocation::current()) {
  detail::run(detail::product_call<T>(detail::Level2Routine::hemv, where, layout, uplo, Op::NoTrans,
                                      n, n, alpha, A, lda, {x, incx}, beta, {y, incy}),
              queue);
}

/// y = alpha A x + beta y, for a symmetric A.
template <class T, detail::IfElement<T> = 0>
void symv(Layout layout, Uplo uplo, std::int64_t n, detail::Same<T> alpha, const detail::Same<T>* A,
          std::int64_t lda, const detail::Same<T>* x, std::int64_t incx, detail::Same<T> beta, T* y,
          std::int64_t incy, Queue& queue = detail::host_queue(),
          SourceLocation where = SourceLocation::current()) {
  detail::run(detail::product_call<T>(detail::Level2Routine::symv, where, layout, uplo, Op::NoTrans,
                                      n, n, alpha, A, lda, {x, incx}, beta, {y, incy}),
              queue);
}

/// One triangle of A = alpha x x^H + A.
template <class T, detail::IfElement<T> = 0>
void her(Layout layout, Uplo uplo, std::int64_t n, real_type<T> alpha, const detail::Same<T>* x,
         std::int64_t incx, T* A, std::int64_t lda, Queue& queue = detail::host_queue(),
         SourceLocation where = SourceLocation::current()) {
  detail::run(detail::outer_product_call<T>(detail::Level2Routine::her, where, layout, uplo, n, n,
                                            alpha, {x, incx}, {}, A, lda),
              queue);
}

/// One triangle of A = alpha x x^T + A.
template <class T, detail::IfElement<T> = 0>
void syr(Layout layout, Uplo uplo, std::int64_t n, detail::Same<T> alpha, const detail::Same<T>* x,
         std::int64_t incx, T* A, std::int64_t lda, Queue& queue = detail::host_queue(),
         SourceLocation where = SourceLocation::current()) {
  detail::run(detail::outer_product_call<T>(detail::Level2Routine::syr, where, layout, uplo, n, n,
                                            alpha, {x, incx}, {}, A, lda),
              queue);
}

/// One triangle of A = alpha x y^H + conj(alpha) y x^H + A.
template <class T, detail::IfElement<T> = 0>
void her2(Layout layout, Uplo uplo, std::int64_t n, detail::Same<T> alpha, const detail::Same<T>* x,
          std::int64_t incx, const detail::Same<T>* y, std::int64_t incy, T* A, std::int64_t lda,
          Queue& queue = detail::host_queue(), SourceLocation where = SourceLocation::current()) {
  detail::run(detail::outer_product_call<T>(detail::Level2Routine::her2, where, layout, uplo, n, n,
                                            alpha, {x, incx}, {y, incy}, A, lda),
              queue);
}

/// One triangle of A = alpha x y^T + alpha y x^T + A.
template <class T, detail::IfElement<T> = 0>
void syr2(Layout layout, Uplo uplo, std::int64_t n, detail::Same<T> alpha, const detail::Same<T>* x,
          std::int64_t incx, const detail::Same<T>* y, std::int64_t incy, T* A, std::int64_t lda,
          Queue& queue = detail::host_queue(), SourceLocation where = SourceLocation::current()) {
  detail::run(detail::outer_product_call<T>(detail::Level2Routine::syr2, where, layout, uplo, n, n,
                                            alpha, {x, incx}, {y, incy}, A, lda),
              queue);
}

/// x = op(A) x, for a triangular A.
template <class T, detail::IfElement<T> = 0>
void trmv(Layout layout, Uplo uplo, Op trans, Diag diag, std::int64_t n, const detail::Same<T>* A,
          std::int64_t lda, T* x, std::int64_t incx, Queue& queue = detail::host_queue(),
          SourceLocation where = SourceLocation::current()) {
  detail::run(detail::trmv_call<T>(detail::Level2Routine::trmv, where, layout, uplo, trans, diag, n,
                                   A, lda, {x, incx}),
              queue);
}

/// x = op(A)^-1 x, for a triangular A.
template <class T, detail::IfElement<T> = 0>
void trsv(Layout layout, Uplo uplo, Op trans, Diag diag, std::int64_t n, const detail::Same<T>* A,
          std::int64_t lda, T* x, std::int64_t incx, Queue& queue = detail::host_queue(),
          SourceLocation where = SourceLocation::current()) {
  detail::run(detail::trmv_call<T>(detail::Level2Routine::trsv, where, layout, uplo, trans, diag, n,
                                   A, lda, {x, incx}),
              queue);
}

}  // namespace shoal::blaspp
