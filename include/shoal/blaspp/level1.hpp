#pragma once

#include <shoal/detail/blaspp_calls.hpp>

// A vector with a negative increment is passed by its lowest address, and walked from the far end.
//
// `result`, `param` and the operands of rotg and rotmg are used in queue order. They may be in
// pageable memory too, and the call then blocks until it is done with them.
namespace shoal::blaspp {

/// The sum of |re| + |im|; 0 unless `incx` is positive.
template <class T, detail::IfElement<T> = 0>
void asum(std::int64_t n, const T* x, std::int64_t incx, real_type<T>* result, Queue& queue,
          SourceLocation where = SourceLocation::current()) {
  detail::run(detail::reduction_call<T>(detail::Routine::asum, where, n, {x, incx}, {}, result),
              queue);
}

/// y = alpha x + y.
template <class T, detail::IfElement<T> = 0>
void axpy(std::int64_t n, detail::Same<T> alpha, const detail::Same<T>* x, std::int64_t incx, T* y,
          std::int64_t incy, Queue& queue = detail::host_queue(),
          SourceLocation where = SourceLocation::current()) {
  detail::run(detail::vector_call<T>(detail::Routine::axpy, where, n, {x, incx}, {y, incy},
                                     detail::plain(alpha)),
              queue);
}

/// y = x.
template <class T, detail::IfElement<T> = 0>
void copy(std::int64_t n, const detail::Same<T>* x, std::int64_t incx, T* y, std::int64_t incy,
          Queue& queue = detail::host_queue(), SourceLocation where = SourceLocation::current()) {
  detail::run(detail::vector_call<T>(detail::Routine::copy, where, n, {x, incx}, {y, incy}), queue);
}

/// The sum of conj(x) y.
template <class T, detail::IfElement<T> = 0>
void dot(std::int64_t n, const detail::Same<T>* x, std::int64_t incx, const detail::Same<T>* y,
         std::int64_t incy, T* result, Queue& queue,
         SourceLocation where = SourceLocation::current()) {
  detail::run(
      detail::reduction_call<T>(detail::Routine::dot, where, n, {x, incx}, {y, incy}, result),
      queue);
}

/// The sum of x y.
template <class T, detail::IfElement<T> = 0>
void dotu(std::int64_t n, const detail::Same<T>* x, std::int64_t incx, const detail::Same<T>* y,
          std::int64_t incy, T* result, Queue& queue,
          SourceLocation where = SourceLocation::current()) {
  detail::run(
      detail::reduction_call<T>(detail::Routine::dotu, where, n, {x, incx}, {y, incy}, result),
      queue);
}

/// The first position of the largest |re| + |im|, from 0; -1 unless `n` and `incx` are positive.
template <class T, detail::IfElement<T> = 0>
void iamax(std::int64_t n, const T* x, std::int64_t incx, std::int64_t* result, Queue& queue,
           SourceLocation where = SourceLocation::current()) {
  detail::run(detail::reduction_call<T>(detail::Routine::iamax, where, n, {x, incx}, {}, result),
              queue);
}

/// The Euclidean norm.
template <class T, detail::IfElement<T> = 0>
void nrm2(std::int64_t n, const T* x, std::int64_t incx, real_type<T>* result, Queue& queue,
          SourceLocation where = SourceLocation::current()) {
  detail::run(detail::reduction_call<T>(detail::Routine::nrm2, where, n, {x, incx}, {}, result),
              queue);
}

/// x, y = c x + s y, c y - conj(s) x.
template <class T, detail::IfElement<T> = 0>
void rot(std::int64_t n, T* x, std::int64_t incx, T* y, std::int64_t incy, real_type<T> c,
         detail::Same<T> s, Queue& queue = detail::host_queue(),
         SourceLocation where = SourceLocation::current()) {
  detail::run(detail::vector_call<T>(detail::Routine::rot, where, n, {x, incx}, {y, incy},
                                     detail::plain(c), detail::plain(s)),
              queue);
}

/// The rotation that takes (a, b) to (r, 0). `a` becomes r, and a real `b` the z of the BLAS.
template <class T, detail::IfElement<T> = 0>
void rotg(T* a, T* b, real_type<T>* c, T* s, Queue& queue = detail::host_queue(),
          SourceLocation where = SourceLocation::current()) {
  detail::rotg(detail::element_type<T>, a, b, c, s, queue, where);
}

/// Applies the modified rotation in the five values at `param`.
template <class T, detail::IfReal<T> = 0>
void rotm(std::int64_t n, T* x, std::int64_t incx, T* y, std::int64_t incy,
          const detail::Same<T>* param, Queue& queue = detail::host_queue(),
          SourceLocation where = SourceLocation::current()) {
  detail::run(detail::vector_call<T>(detail::Routine::rotm, where, n, {x, incx}, {y, incy},
                                     {param, detail::element_type<T>}),
              queue);
}

/// Makes the modified rotation that clears the second element of (sqrt(d1) x1, sqrt(d2) y1).
template <class T, detail::IfReal<T> = 0>
void rotmg(T* d1, T* d2, T* x1, const detail::Same<T>* y1, T* param, Queue& queue,
           SourceLocation where = SourceLocation::current()) {
  detail::rotmg(detail::element_type<T>, d1, d2, x1, y1, param, queue, where);
}

/// x = alpha x, which keeps a NaN even if `alpha` is 0; nothing unless `incx` is positive.
template <class T, detail::IfElement<T> = 0>
void scal(std::int64_t n, detail::Same<T> alpha, T* x, std::int64_t incx,
          Queue& queue = detail::host_queue(), SourceLocation where = SourceLocation::current()) {
  detail::run(
      detail::vector_call<T>(detail::Routine::scal, where, n, {x, incx}, {}, detail::plain(alpha)),
      queue);
}

/// Exchanges x and y.
template <class T, detail::IfElement<T> = 0>
void swap(std::int64_t n, T* x, std::int64_t incx, T* y, std::int64_t incy,
          Queue& queue = detail::host_queue(), SourceLocation where = SourceLocation::current()) {
  detail::run(detail::vector_call<T>(detail::Routine::swap, where, n, {x, incx}, {y, incy}), queue);
}

/// `asum` on the host.
template <class T, detail::IfElement<T> = 0>
real_type<T> asum(std::int64_t n, const T* x, std::int64_t incx,
                  SourceLocation where = SourceLocation::current()) {
  real_type<T> result{};
  blaspp::asum(n, x, incx, &result, detail::host_queue(), where);
  return result;
}

/// `dot` on the host.
template <class T, detail::IfElement<T> = 0>
T dot(std::int64_t n, const T* x, std::int64_t incx, const detail::Same<T>* y, std::int64_t incy,
      SourceLocation where = SourceLocation::current()) {
  T result{};
  blaspp::dot(n, x, incx, y, incy, &result, detail::host_queue(), where);
  return result;
}

/// `dotu` on the host.
template <class T, detail::IfElement<T> = 0>
T dotu(std::int64_t n, const T* x, std::int64_t incx, const detail::Same<T>* y, std::int64_t incy,
       SourceLocation where = SourceLocation::current()) {
  T result{};
  blaspp::dotu(n, x, incx, y, incy, &result, detail::host_queue(), where);
  return result;
}

/// `iamax` on the host.
template <class T, detail::IfElement<T> = 0>
std::int64_t iamax(std::int64_t n, const T* x, std::int64_t incx,
                   SourceLocation where = SourceLocation::current()) {
  std::int64_t result{};
  blaspp::iamax(n, x, incx, &result, detail::host_queue(), where);
  return result;
}

/// `nrm2` on the host.
template <class T, detail::IfElement<T> = 0>
real_type<T> nrm2(std::int64_t n, const T* x, std::int64_t incx,
                  SourceLocation where = SourceLocation::current()) {
  real_type<T> result{};
  blaspp::nrm2(n, x, incx, &result, detail::host_queue(), where);
  return result;
}

/// `rotmg` on the host.
template <class T, detail::IfReal<T> = 0>
void rotmg(T* d1, T* d2, T* x1, detail::Same<T> y1, T* param,
           SourceLocation where = SourceLocation::current()) {
  blaspp::rotmg(d1, d2, x1, &y1, param, detail::host_queue(), where);
}

}  // namespace shoal::blaspp
