#pragma once

#include <shoal/detail/blaspp_calls.hpp>

// Increments may be negative, but not 0. A leading dimension is at least 1, even when empty.
namespace shoal::blaspp {

/// y = alpha op(A) x + beta y. If `m` or `n` is 0, y is not even scaled.
template <detail::Element T>
void gemv(Layout layout, Op trans, std::int64_t m, std::int64_t n, detail::Same<T> alpha,
          const detail::Same<T>* A, std::int64_t lda, const detail::Same<T>* x, std::int64_t incx,
          detail::Same<T> beta, T* y, std::int64_t incy, Queue& queue,
          SourceLocation where = SourceLocation::current()) {
  detail::run({.routine = detail::Level2Routine::gemv,
               .type = detail::element_type<T>,
               .where = where,
               .layout = layout,
               .trans = trans,
               .m = m,
               .n = n,
               .alpha = detail::widened(alpha),
               .a = A,
               .lda = lda,
               .x = {x, incx},
               .beta = detail::widened(beta),
               .y = {y, incy}},
              queue);
}

/// A = alpha x y^H + A.
template <detail::Element T>
void ger(Layout layout, std::int64_t m, std::int64_t n, detail::Same<T> alpha,
         const detail::Same<T>* x, std::int64_t incx, const detail::Same<T>* y, std::int64_t incy,
         T* A, std::int64_t lda, Queue& queue, SourceLocation where = SourceLocation::current()) {
  detail::run(detail::outer_product_call<T>(detail::Level2Routine::ger, where, layout, Uplo::Lower,
                                            m, n, alpha, {x, incx}, {y, incy}, A, lda),
              queue);
}

/// A = alpha x y^T + A.
template <detail::Element T>
void geru(Layout layout, std::int64_t m, std::int64_t n, detail::Same<T> alpha,
          const detail::Same<T>* x, std::int64_t incx, const detail::Same<T>* y, std::int64_t incy,
          T* A, std::int64_t lda, Queue& queue, SourceLocation where = SourceLocation::current()) {
  detail::run(detail::outer_product_call<T>(detail::Level2Routine::geru, where, layout, Uplo::Lower,
                                            m, n, alpha, {x, incx}, {y, incy}, A, lda),
              queue);
}

/// y = alpha A x + beta y, for a Hermitian A.
template <detail::Element T>
void hemv(Layout layout, Uplo uplo, std::int64_t n, detail::Same<T> alpha, const detail::Same<T>* A,
          std::int64_t lda, const detail::Same<T>* x, std::int64_t incx, detail::Same<T> beta, T* y,
          std::int64_t incy, Queue& queue, SourceLocation where = SourceLocation::current()) {
  detail::run(detail::symv_call<T>(detail::Level2Routine::hemv, where, layout, uplo, n, alpha, A,
                                   lda, {x, incx}, beta, {y, incy}),
              queue);
}

/// y = alpha A x + beta y, for a symmetric A.
template <detail::Element T>
void symv(Layout layout, Uplo uplo, std::int64_t n, detail::Same<T> alpha, const detail::Same<T>* A,
          std::int64_t lda, const detail::Same<T>* x, std::int64_t incx, detail::Same<T> beta, T* y,
          std::int64_t incy, Queue& queue, SourceLocation where = SourceLocation::current()) {
  detail::run(detail::symv_call<T>(detail::Level2Routine::symv, where, layout, uplo, n, alpha, A,
                                   lda, {x, incx}, beta, {y, incy}),
              queue);
}

/// One triangle of A = alpha x x^H + A.
template <detail::Element T>
void her(Layout layout, Uplo uplo, std::int64_t n, real_type<T> alpha, const detail::Same<T>* x,
         std::int64_t incx, T* A, std::int64_t lda, Queue& queue,
         SourceLocation where = SourceLocation::current()) {
  detail::run(detail::outer_product_call<T>(detail::Level2Routine::her, where, layout, uplo, n, n,
                                            alpha, {x, incx}, {}, A, lda),
              queue);
}

/// One triangle of A = alpha x x^T + A.
template <detail::Element T>
void syr(Layout layout, Uplo uplo, std::int64_t n, detail::Same<T> alpha, const detail::Same<T>* x,
         std::int64_t incx, T* A, std::int64_t lda, Queue& queue,
         SourceLocation where = SourceLocation::current()) {
  detail::run(detail::outer_product_call<T>(detail::Level2Routine::syr, where, layout, uplo, n, n,
                                            alpha, {x, incx}, {}, A, lda),
              queue);
}

/// One triangle of A = alpha x y^H + conj(alpha) y x^H + A.
template <detail::Element T>
void her2(Layout layout, Uplo uplo, std::int64_t n, detail::Same<T> alpha, const detail::Same<T>* x,
          std::int64_t incx, const detail::Same<T>* y, std::int64_t incy, T* A, std::int64_t lda,
          Queue& queue, SourceLocation where = SourceLocation::current()) {
  detail::run(detail::outer_product_call<T>(detail::Level2Routine::her2, where, layout, uplo, n, n,
                                            alpha, {x, incx}, {y, incy}, A, lda),
              queue);
}

/// One triangle of A = alpha x y^T + alpha y x^T + A.
template <detail::Element T>
void syr2(Layout layout, Uplo uplo, std::int64_t n, detail::Same<T> alpha, const detail::Same<T>* x,
          std::int64_t incx, const detail::Same<T>* y, std::int64_t incy, T* A, std::int64_t lda,
          Queue& queue, SourceLocation where = SourceLocation::current()) {
  detail::run(detail::outer_product_call<T>(detail::Level2Routine::syr2, where, layout, uplo, n, n,
                                            alpha, {x, incx}, {y, incy}, A, lda),
              queue);
}

/// x = op(A) x, for a triangular A.
template <detail::Element T>
void trmv(Layout layout, Uplo uplo, Op trans, Diag diag, std::int64_t n, const detail::Same<T>* A,
          std::int64_t lda, T* x, std::int64_t incx, Queue& queue,
          SourceLocation where = SourceLocation::current()) {
  detail::run(detail::trmv_call<T>(detail::Level2Routine::trmv, where, layout, uplo, trans, diag, n,
                                   A, lda, {x, incx}),
              queue);
}

/// x = op(A)^-1 x, for a triangular A.
template <detail::Element T>
void trsv(Layout layout, Uplo uplo, Op trans, Diag diag, std::int64_t n, const detail::Same<T>* A,
          std::int64_t lda, T* x, std::int64_t incx, Queue& queue,
          SourceLocation where = SourceLocation::current()) {
  detail::run(detail::trmv_call<T>(detail::Level2Routine::trsv, where, layout, uplo, trans, diag, n,
                                   A, lda, {x, incx}),
              queue);
}

}  // namespace shoal::blaspp
