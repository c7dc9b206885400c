#pragma once

#include <shoal/detail/element.hpp>
#include <shoal/detail/narrow.hpp>

#include <cmath>
#include <complex>
#include <limits>

// Division and comparison of complex numbers, right over the whole range of their parts. The
// standard library's division overflows on large numerators, in ways that vary with the compiler.
// GPU kernels call the functions that take parts.
namespace shoal::math {

template <class R>
struct ComplexParts {
  R re;
  R im;
};

/// The ends of the range of R, in a form that GPU kernels can read.
template <class R>
struct RangeEnds {
  using Limits = std::numeric_limits<R>;
  static constexpr R least_normal = Limits::min();
  /// Under this, a product with a number near 1 may lose bits that matter to underflow.
  static constexpr R tiny = Limits::min() / Limits::epsilon();
  /// Over this, a sum of two may overflow.
  static constexpr R huge = Limits::max() / 4;
  static constexpr R lift = 1 / (Limits::epsilon() * Limits::epsilon());

  /// The power of two that brings a number away from both ends.
  static SHOAL_HOST_DEVICE R scale_for(ComplexParts<R> value) {
    const R size = std::fabs(value.re) + std::fabs(value.im);
    return size > huge ? R{0.25} : size < tiny ? R{lift} : R{1};
  }
};

/// a / b by Smith's method, which forms no square, on operands that are scaled away from the ends
/// of the range.
template <class R>
SHOAL_HOST_DEVICE ComplexParts<R> divided_parts(ComplexParts<R> a, ComplexParts<R> b) {
  using Ends = RangeEnds<R>;
  if (std::fabs(b.im) > std::fabs(b.re)) {  // multiply both by -i
    a = {a.im, -a.re};
    b = {b.im, -b.re};
  }
  if (b.im == 0) {
    return {a.re / b.re, a.im / b.re};
  }
  const R a_scale = Ends::scale_for(a);
  const R b_scale = Ends::scale_for(b);
  const R back = a_scale == b_scale ? 1 : b_scale / a_scale;
  a = {a.re * a_scale, a.im * a_scale};
  b = {b.re * b_scale, b.im * b_scale};

  // Two infinite parts have a ratio too, so that they give a quotient of 0.
  const R ratio = b.im == b.re ? 1 : b.im == -b.re ? -1 : b.im / b.re;
  const R divisor = b.re + b.im * ratio;
  // A ratio that has underflowed would take the smaller part of the quotient with it.
  const ComplexParts<R> crossed = std::fabs(ratio) < Ends::least_normal
                                      ? ComplexParts<R>{a.im / b.re * b.im, a.re / b.re * b.im}
                                      : ComplexParts<R>{a.im * ratio, a.re * ratio};
  return {(a.re + crossed.re) / divisor * back, (a.im - crossed.im) / divisor * back};
}

/// a / b, for any element type.
template <class T>
T divided(T a, T b) {
  if constexpr (detail::is_complex<T>) {
    const auto [re, im] =
        divided_parts<detail::Real<T>>({a.real(), a.imag()}, {b.real(), b.imag()});
    return {re, im};
  } else {
    return a / b;
  }
}

/// The same, but 0 / 0 is 0.
template <class T>
T quotient(T numerator, T denominator) {
  return numerator == T{0} && denominator == T{0} ? T{0} : divided(numerator, denominator);
}

/// |re| + |im|, by which `iamax` and the search for a pivot compare. Sums that overflow keep their
/// order. A NaN is neither larger than anything, nor smaller, nor equal.
template <class R>
struct Magnitude {
  R sum;
  R half;  ///< Half the true sum where `sum` is infinite, and otherwise 0.

  static SHOAL_HOST_DEVICE Magnitude of(R re, R im) {
    const R both = std::fabs(re) + std::fabs(im);
    return {both, std::isinf(both) ? std::fabs(re) / 2 + std::fabs(im) / 2 : 0};
  }

  SHOAL_HOST_DEVICE bool operator>(const Magnitude& other) const {
    return sum > other.sum || (sum == other.sum && half > other.half);
  }
  SHOAL_HOST_DEVICE bool operator==(const Magnitude& other) const {
    return sum == other.sum && half == other.half;
  }
};

template <class T>
Magnitude<detail::Real<T>> magnitude_of(T value) {
  return Magnitude<detail::Real<T>>::of(std::real(value), std::imag(value));
}

}  // namespace shoal::math
