#pragma once

#include "gpu/kernels/number.hpp"

// Division and roots as multiplications. A GPU has neither in hardware, and a substitution or a
// factorisation divides by each number many times.
// NOLINTBEGIN(*-c-arrays)
namespace shoal::gpu {

/// Whether it and its reciprocal are far from both ends of the range.
template <class R>
SHOAL_DEVICE bool is_ordinary(R size) {
  return (size >= math::RangeEnds<R>::tiny) & (size <= 1 / math::RangeEnds<R>::tiny);
}

template <class T>
SHOAL_DEVICE RealOf<T> size_of(T value) {
  return is_complex<T> ? std::fabs(real_of(value)) + std::fabs(imag_of(value))
                       : std::fabs(real_of(value));
}

/// Of a number whose size `is_ordinary`.
template <class T>
SHOAL_DEVICE T ordinary_reciprocal(T value) {
  if constexpr (is_complex<T>) {  // Smith's method, which forms no square
    const bool turns = std::fabs(value.im) > std::fabs(value.re);
    const RealOf<T> large = turns ? value.im : value.re;
    const RealOf<T> small = turns ? value.re : value.im;
    const RealOf<T> ratio = small * ordinary_reciprocal(large);
    const RealOf<T> part = ordinary_reciprocal(large + small * ratio);
    return turns ? T{ratio * part, minus(part)} : T{part, minus(ratio * part)};
  } else {
    return 1 / value;
  }
}

template <class R>
struct Root {
  R root;
  R reciprocal;  ///< That of a root is neither infinite nor subnormal.

  static SHOAL_DEVICE Root of(R square) {
    const R root = std::sqrt(square);
    return {root, 1 / root};
  }
  static SHOAL_DEVICE Root of_ordinary(R square) { return of(square); }
};

#if defined(__NVCC__) && defined(__CUDA_ARCH__)
// The hardware's estimates have 22 bits in float and 20 in double. Newton's steps follow them, as
// in the compiler's own code, which also has to look for the ends of the range.

template <>
SHOAL_DEVICE float ordinary_reciprocal(float value) {
  float guess;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(value));
  return fmaf(guess, fmaf(-value, guess, 1), guess);
}

template <>
SHOAL_DEVICE double ordinary_reciprocal(double value) {
  double guess;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(value));
  const double error = fma(-value, guess, 1);
  guess = fma(guess, fma(error, error, error), guess);
  return fma(guess, fma(-value, guess, 1), guess);
}

/// From a reciprocal root that is right but for its last bits.
template <class R>
SHOAL_DEVICE Root<R> refined_root(R square, R guess) {
  const R near = square * guess;
  const R root = fma(fma(-near, near, square), guess / 2, near);
  return {root, fma(guess, fma(-root, guess, R{1}), guess)};
}

template <>
SHOAL_DEVICE Root<float> Root<float>::of_ordinary(float square) {
  float guess;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(square));
  return refined_root(square, guess);
}

template <>
SHOAL_DEVICE Root<double> Root<double>::of_ordinary(double square) {
  double guess;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(square));
  const double error = fma(-square * guess, guess, 1);
  return refined_root(square, fma(fma(error, 0.375, 0.5), guess * error, guess));
}
#endif

/// Of Cholesky's pivot number k. If it is the first that is not positive, `bad` becomes k + 1.
template <class R>
SHOAL_DEVICE Root<R> root_of_pivot(R square, int k, int& bad) {
  if (is_ordinary(square)) [[likely]] {
    return Root<R>::of_ordinary(square);
  }
  bad = bad == 0 && !(square > 0) ? k + 1 : bad;
  return Root<R>::of(square);
}

/// The scale is a power of two that keeps the reciprocal of a number at either end of the range
/// finite and normal.
template <class T>
struct alignas(sizeof(T) > 4 ? 16 : 8) Divisor {
  using R = RealOf<T>;

  T reciprocal;
  R scale;

  static SHOAL_DEVICE Divisor of(T value) {
    using Ends = math::RangeEnds<R>;
    const R size = size_of(value);
    const R by = size < Ends::tiny ? R{Ends::lift} : size > 1 / Ends::tiny ? 1 / Ends::lift : 1;
    const T moved = times(by, value);
    // The reciprocal of 0 or of an infinity.
    const T beyond =
        number<T>(std::copysign(size == 0 ? static_cast<R>(__builtin_inff()) : 0, real_of(value)));
    return {size == 0 || std::isinf(size_of(moved)) ? beyond : ordinary_reciprocal(moved), by};
  }

  [[nodiscard]] SHOAL_DEVICE T divide(T value) const {
    return times(scale, scaled(reciprocal, value));
  }
};

/// Divides some of a column by LU's pivot number k. If that is the first to be 0, `bad` becomes k
/// + 1.
template <class T, int Count>
SHOAL_DEVICE void divide_by_pivot(T (&column)[Count], T pivot, int k, int& bad) {
  if (!is_complex<T> && is_ordinary(size_of(pivot))) [[likely]] {
    const T reciprocal = ordinary_reciprocal(pivot);
    SHOAL_DEVICE_UNROLL for (T& element : column) { element = scaled(reciprocal, element); }
  } else if (equals(pivot, 0)) {
    bad = bad == 0 ? k + 1 : bad;
  } else {
    const auto divisor = Divisor<T>::of(pivot);
    SHOAL_DEVICE_UNROLL for (T& element : column) { element = divisor.divide(element); }
  }
}

}  // namespace shoal::gpu
// NOLINTEND(*-c-arrays)
