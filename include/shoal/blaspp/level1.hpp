#pragma once

#include <shoal/detail/blaspp_calls.hpp>

#include <concepts>

// A vector with a negative increment is passed by its lowest address, and walked from the far end.
//
// `result`, `param` and the operands of rotg and rotmg are used in queue order. They may be in
// pageable memory too, and the call then blocks until it is done with them.
namespace shoal::blaspp {

/// The sum of |re| + |im|; 0 unless `incx` is positive.
template <detail::Element T>
void asum(std::int64_t n, const T* x, std::int64_t incx, real_type<T>* result, Queue& queue,
          SourceLocation where = SourceLocation::current()) {
  detail::run(detail::reduction_call<T>(detail::Routine::asum, where, n, {x, incx}, {}, result),
              queue);
}

/// y = alpha x + y.
template <detail::Element T>
void axpy(std::int64_t n, detail::Same<T> alpha, const detail::Same<T>* x, std::int64_t incx, T* y,
          std::int64_t incy, Queue& queue, SourceLocation where = SourceLocation::current()) {
  detail::run(detail::vector_call<T>(detail::Routine::axpy, where, n, {x, incx}, {y, incy},
                                     detail::plain(alpha)),
              queue);
}

/// y = x.
template <detail::Element T>
void copy(std::int64_t n, const detail::Same<T>* x, std::int64_t incx, T* y, std::int64_t incy,
          Queue& queue, SourceLocation where = SourceLocation::current()) {
  detail::run(detail::vector_call<T>(detail::Routine::copy, where, n, {x, incx}, {y, incy}), queue);
}

/// The sum of conj(x) y.
template <detail::Element T>
void dot(std::int64_t n, const detail::Same<T>* x, std::int64_t incx, const detail::Same<T>* y,
         std::int64_t incy, T* result, Queue& queue,
         SourceLocation where = SourceLocation::current()) {
  detail::run(
      detail::reduction_call<T>(detail::Routine::dot, where, n, {x, incx}, {y, incy}, result),
      queue);
}

/// The sum of x y.
template <detail::Element T>
void dotu(std::int64_t n, const detail::Same<T>* x, std::int64_t incx, const detail::Same<T>* y,
          std::int64_t incy, T* result, Queue& queue,
          SourceLocation where = SourceLocation::current()) {
  detail::run(
      detail::reduction_call<T>(detail::Routine::dotu, where, n, {x, incx}, {y, incy}, result),
      queue);
}

/// The first position of the largest |re| + |im|, from 0; -1 unless `n` and `incx` are positive.
template <detail::Element T>
void iamax(std::int64_t n, const T* x, std::int64_t incx, std::int64_t* result, Queue& queue,
           SourceLocation where = SourceLocation::current()) {
  detail::run(detail::reduction_call<T>(detail::Routine::iamax, where, n, {x, incx}, {}, result),
              queue);
}

/// The Euclidean norm.
template <detail::Element T>
void nrm2(std::int64_t n, const T* x, std::int64_t incx, real_type<T>* result, Queue& queue,
          SourceLocation where = SourceLocation::current()) {
  detail::run(detail::reduction_call<T>(detail::Routine::nrm2, where, n, {x, incx}, {}, result),
              queue);
}

/// x, y = c x + s y, c y - conj(s) x.
template <detail::Element T>
void rot(std::int64_t n, T* x, std::int64_t incx, T* y, std::int64_t incy, real_type<T> c,
         detail::Same<T> s, Queue& queue, SourceLocation where = SourceLocation::current()) {
  detail::run(detail::vector_call<T>(detail::Routine::rot, where, n, {x, incx}, {y, incy},
                                     detail::plain(c), detail::plain(s)),
              queue);
}

/// The rotation that takes (a, b) to (r, 0). `a` becomes r, and a real `b` the z of the BLAS.
template <detail::Element T>
void rotg(T* a, T* b, real_type<T>* c, T* s, Queue& queue,
          SourceLocation where = SourceLocation::current()) {
  detail::rotg(detail::element_type<T>, a, b, c, s, queue, where);
}

/// Applies the modified rotation in the five values at `param`.
template <std::floating_point T>
void rotm(std::int64_t n, T* x, std::int64_t incx, T* y, std::int64_t incy,
          const detail::Same<T>* param, Queue& queue,
          SourceLocation where = SourceLocation::current()) {
  detail::run(detail::vector_call<T>(detail::Routine::rotm, where, n, {x, incx}, {y, incy},
                                     {param, 1, false, true, detail::element_type<T>}),
              queue);
}

/// Makes the modified rotation that clears the second element of (sqrt(d1) x1, sqrt(d2) y1).
template <std::floating_point T>
void rotmg(T* d1, T* d2, T* x1, const detail::Same<T>* y1, T* param, Queue& queue,
           SourceLocation where = SourceLocation::current()) {
  detail::rotmg(detail::element_type<T>, d1, d2, x1, y1, param, queue, where);
}

/// x = alpha x, which keeps a NaN even if `alpha` is 0; nothing unless `incx` is positive.
template <detail::Element T>
void scal(std::int64_t n, detail::Same<T> alpha, T* x, std::int64_t incx, Queue& queue,
          SourceLocation where = SourceLocation::current()) {
  detail::run(
      detail::vector_call<T>(detail::Routine::scal, where, n, {x, incx}, {}, detail::plain(alpha)),
      queue);
}

/// Exchanges x and y.
template <detail::Element T>
void swap(std::int64_t n, T* x, std::int64_t incx, T* y, std::int64_t incy, Queue& queue,
          SourceLocation where = SourceLocation::current()) {
  detail::run(detail::vector_call<T>(detail::Routine::swap, where, n, {x, incx}, {y, incy}), queue);
}

}  // namespace shoal::blaspp
