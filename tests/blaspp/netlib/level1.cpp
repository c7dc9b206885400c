// Level 1 under its CBLAS and Fortran names. Only the Fortran programs test rotm and rotmg.

#include "session.hpp"

namespace shoal::netlib {
namespace {

template <class Result, class Call>
Result reduce(const char* symbol, const Call& call) {
  Result result{};
  Arrays::serve(symbol, [&](Arrays& on) { call(on, on.vector(&result, 1)); });
  return result;
}

}  // namespace

#define Q Arrays::queue()
#define X on.vector(x, n, incx), incx
#define Y on.vector(y, n, incy), incy

// NOLINTBEGIN(readability-identifier-naming)

/// Both names of a routine that takes only vectors.
#define ONE_VECTOR(name, Result, T, body)                                                      \
  namespace {                                                                                  \
  Result name(const char* symbol, int n, T* x, int incx) { body; }                             \
  }                                                                                            \
  extern "C" Result cblas_##name(int n, T* x, int incx) { return name(__func__, n, x, incx); } \
  extern "C" Result name##_(const int* n, T* x, const int* incx) {                             \
    return name(__func__, *n, x, *incx);                                                       \
  }

#define TWO_VECTORS(name, Result, T, body)                                                \
  namespace {                                                                             \
  Result name(const char* symbol, int n, T* x, int incx, T* y, int incy) { body; }        \
  }                                                                                       \
  extern "C" Result cblas_##name(int n, T* x, int incx, T* y, int incy) {                 \
    return name(__func__, n, x, incx, y, incy);                                           \
  }                                                                                       \
  extern "C" Result name##_(const int* n, T* x, const int* incx, T* y, const int* incy) { \
    return name(__func__, *n, x, *incx, y, *incy);                                        \
  }

#define RUN(symbol, ...) Arrays::serve(symbol, [&](Arrays& on) { blas::__VA_ARGS__; })
#define REDUCE(Result, routine, ...) \
  reduce<Result>(symbol,             \
                 [&](Arrays& on, Result* result) { blas::routine(n, __VA_ARGS__, result, Q); })

/// CBLAS passes a real scalar by value and a complex one by address, which is what `Scalar` is.
#define SCAL(name, T, Factor, Scalar)                                                 \
  extern "C" void cblas_##name(int n, Scalar alpha, T* x, int incx) {                 \
    RUN(__func__, scal(n, alpha, X, Q));                                              \
  }                                                                                   \
  extern "C" void name##_(const int& n, const Factor& alpha, T* x, const int& incx) { \
    RUN(__func__, scal(n, alpha, X, Q));                                              \
  }

#define EVERY_TYPE(p, real_p, T, Scalar)                                                      \
  ONE_VECTOR(real_p##asum, blas::real_type<T>, T, return REDUCE(blas::real_type<T>, asum, X)) \
  ONE_VECTOR(real_p##nrm2, blas::real_type<T>, T, return REDUCE(blas::real_type<T>, nrm2, X)) \
  TWO_VECTORS(p##copy, void, T, RUN(symbol, copy(n, X, Y, Q)))                                \
  TWO_VECTORS(p##swap, void, T, RUN(symbol, swap(n, X, Y, Q)))                                \
  SCAL(p##scal, T, T, Scalar)                                                                 \
  namespace {                                                                                 \
  int p##largest(const char* symbol, int n, T* x, int incx) {                                 \
    return static_cast<int>(REDUCE(std::int64_t, iamax, X));                                  \
  }                                                                                           \
  }                                                                                           \
  extern "C" std::size_t cblas_i##p##amax(int n, T* x, int incx) {                            \
    return std::max(0, p##largest(__func__, n, x, incx));                                     \
  }                                                                                           \
  extern "C" int i##p##amax_(const int& n, T* x, const int& incx) {                           \
    return 1 + p##largest(__func__, n, x, incx);                                              \
  }                                                                                           \
  extern "C" void cblas_##p##axpy(int n, Scalar alpha, T* x, int incx, T* y, int incy) {      \
    RUN(__func__, axpy(n, alpha, X, Y, Q));                                                   \
  }                                                                                           \
  extern "C" void p##axpy_(const int& n, const T& alpha, T* x, const int& incx, T* y,         \
                           const int& incy) {                                                 \
    RUN(__func__, axpy(n, alpha, X, Y, Q));                                                   \
  }

#define REAL_TYPE(p, T)                                                                            \
  EVERY_TYPE(p, p, T, T)                                                                           \
  TWO_VECTORS(p##dot, T, T, return REDUCE(T, dot, X, Y))                                           \
  extern "C" void cblas_##p##rot(int n, T* x, int incx, T* y, int incy, T c, T s) {                \
    RUN(__func__, rot(n, X, Y, c, s, Q));                                                          \
  }                                                                                                \
  extern "C" void p##rot_(const int& n, T* x, const int& incx, T* y, const int& incy, const T& c,  \
                          const T& s) {                                                            \
    RUN(__func__, rot(n, X, Y, c, s, Q));                                                          \
  }                                                                                                \
  extern "C" void cblas_##p##rotg(T* a, T* b, T* c, T* s) {                                        \
    RUN(__func__, rotg(on.vector(a, 1), on.vector(b, 1), on.vector(c, 1), on.vector(s, 1), Q));    \
  }                                                                                                \
  extern "C" void p##rotg_(T* a, T* b, T* c, T* s) {                                               \
    RUN(__func__, rotg(on.vector(a, 1), on.vector(b, 1), on.vector(c, 1), on.vector(s, 1), Q));    \
  }                                                                                                \
  extern "C" void p##rotm_(const int& n, T* x, const int& incx, T* y, const int& incy, T* param) { \
    RUN(__func__, rotm(n, X, Y, on.vector(param, 5), Q));                                          \
  }                                                                                                \
  extern "C" void p##rotmg_(T* d1, T* d2, T* x1, T* y1, T* param) {                                \
    RUN(__func__, rotmg(on.vector(d1, 1), on.vector(d2, 1), on.vector(x1, 1), on.vector(y1, 1),    \
                        on.vector(param, 5), Q));                                                  \
  }

/// Fortran returns a complex number as C does a pair of reals.
template <class R>
struct Pair {
  R real;
  R imag;
};

#define COMPLEX_DOT(name, routine, T)                                                    \
  extern "C" void cblas_##name##_sub(int n, T* x, int incx, T* y, int incy, T* result) { \
    RUN(__func__, routine(n, X, Y, on.vector(result, 1), Q));                            \
  }                                                                                      \
  extern "C" Pair<T::value_type> name##_(const int& n, T* x, const int& incx, T* y,      \
                                         const int& incy) {                              \
    const char* symbol = __func__;                                                       \
    const T sum = REDUCE(T, routine, X, Y);                                              \
    return {sum.real(), sum.imag()};                                                     \
  }

#define COMPLEX_TYPE(p, real_p, T)                       \
  EVERY_TYPE(p, real_p##p, T, const T&)                  \
  SCAL(p##real_p##scal, T, T::value_type, T::value_type) \
  COMPLEX_DOT(p##dotc, dot, T)                           \
  COMPLEX_DOT(p##dotu, dotu, T)

template struct Pair<float>;
template struct Pair<double>;
REAL_TYPE(s, float)
REAL_TYPE(d, double)
COMPLEX_TYPE(c, s, Complex32)
COMPLEX_TYPE(z, d, Complex64)

// NOLINTEND(readability-identifier-naming)

#undef Q
#undef X
#undef Y

}  // namespace shoal::netlib
