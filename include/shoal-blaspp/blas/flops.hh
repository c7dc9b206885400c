#pragma once

#include <blas/util.hh>

// The work of each routine, as LAPACK Working Note 41 counts it, for a program's reports of speed.
namespace blas {

namespace internal {

constexpr double triangle(double n) { return n * (n + 1) / 2; }
constexpr double order(Side side, double m, double n) { return side == Side::Left ? m : n; }
constexpr double across(Side side, double m, double n) { return side == Side::Left ? n : m; }

}  // namespace internal

/// The real operations in one product and in one sum.
template <class T>
struct FlopTraits {
  static constexpr double mul_ops = is_complex_v<T> ? 6 : 1;
  static constexpr double add_ops = is_complex_v<T> ? 2 : 1;
};

/// Billions of real operations.
template <class T>
class Gflop {
 public:
  static constexpr double mul_ops = FlopTraits<T>::mul_ops;
  static constexpr double add_ops = FlopTraits<T>::add_ops;

  static double asum(double n) { return of(0, n - 1); }
  static double axpy(double n) { return of(n, n); }
  static double copy(double /*n*/) { return 0; }
  static double dot(double n) { return of(n, n - 1); }
  static double iamax(double n) { return asum(n); }
  static double nrm2(double n) { return dot(n); }
  static double rot(double n) { return of(4 * n, 2 * n); }
  static double rotm(double n) { return axpy(2 * n); }
  static double scal(double n) { return of(n, 0); }
  static double swap(double n) { return copy(n); }

  static double gemv(double m, double n) { return axpy(m * n); }
  static double ger(double m, double n) { return axpy(m * n); }
  static double hemv(double n) { return axpy(n * n); }
  static double her(double n) { return axpy(n * n); }
  static double her2(double n) { return 2 * her(n); }
  static double symv(double n) { return hemv(n); }
  static double syr(double n) { return her(n); }
  static double syr2(double n) { return her2(n); }
  static double trmv(double n) { return of(internal::triangle(n), internal::triangle(n - 1)); }
  static double trsv(double n) { return trmv(n); }

  static double gemm(double m, double n, double k) { return axpy(m * n * k); }
  static double hemm(Side side, double m, double n) {
    return gemm(m, n, internal::order(side, m, n));
  }
  static double her2k(double n, double k) { return gemm(n, n, k); }
  static double herk(double n, double k) { return axpy(internal::triangle(n) * k); }
  static double symm(Side side, double m, double n) { return hemm(side, m, n); }
  static double syr2k(double n, double k) { return her2k(n, k); }
  static double syrk(double n, double k) { return herk(n, k); }
  static double trmm(Side side, double m, double n) {
    return trmv(internal::order(side, m, n)) * internal::across(side, m, n);
  }
  static double trsm(Side side, double m, double n) { return trmm(side, m, n); }

 private:
  static double of(double products, double sums) {
    return (products * mul_ops + sums * add_ops) / 1e9;
  }
};

/// Billions of bytes read and written.
template <class T>
class Gbyte {
 public:
  static double asum(double n) { return of(n); }
  static double axpy(double n) { return of(3 * n); }
  static double copy(double n) { return of(2 * n); }
  static double copy_2d(double m, double n) { return copy(m * n); }
  static double dot(double n) { return of(2 * n); }
  static double iamax(double n) { return of(n); }
  static double nrm2(double n) { return of(n); }
  static double scal(double n) { return of(2 * n); }
  static double swap(double n) { return of(4 * n); }

  static double gemv(double m, double n) { return of(m * n + m + n); }
  static double ger(double m, double n) { return gemv(m, n) + of(m * n); }
  static double hemv(double n) { return trmv(n); }
  static double her(double n) { return herk(n, 1); }
  static double her2(double n) { return her2k(n, 1); }
  static double symv(double n) { return hemv(n); }
  static double syr(double n) { return her(n); }
  static double syr2(double n) { return her2(n); }
  static double trmv(double n) { return trmm(Side::Left, n, 1); }
  static double trsv(double n) { return trmv(n); }

  static double gemm(double m, double n, double k) { return of((m + n) * k + 2 * m * n); }
  static double hemm(Side side, double m, double n) { return trmm(side, m, n) + of(m * n); }
  static double her2k(double n, double k) { return herk(n, 2 * k); }
  static double herk(double n, double k) { return of(n * k + 2 * internal::triangle(n)); }
  static double symm(Side side, double m, double n) { return hemm(side, m, n); }
  static double syr2k(double n, double k) { return her2k(n, k); }
  static double syrk(double n, double k) { return herk(n, k); }
  static double trmm(Side side, double m, double n) {
    return of(internal::triangle(internal::order(side, m, n)) + 2 * m * n);
  }
  static double trsm(Side side, double m, double n) { return trmm(side, m, n); }

 private:
  static double of(double elements) { return elements * sizeof(T) / 1e9; }
};

}  // namespace blas
