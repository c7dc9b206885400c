#include "cpu/fused/tape/exponents.hpp"

#include <cmath>
#include <limits>
#include <numbers>

namespace shoal::cpu {
namespace {

// Adding this to a small whole number puts that in the low bits of the sum.
double whole_number_bias(const Algebra& algebra) {
  return std::ldexp(1.0, algebra.limits.mantissa_bits);
}

Real nearest_whole(Algebra& algebra, Real x) {
  const Real shift = algebra.constant(1.5 * whole_number_bias(algebra));
  return algebra.subtract(algebra.add(x, shift), shift);
}

// log 2 in two parts. The first has so few bits that its product with an exponent is exact.
constexpr double log_two_head = 0x1.62e4p-1;
constexpr double log_two_tail = 1.4286068203094172321e-6;

// The sum of x^i coefficient(i) over i < terms, as two chains that do not wait for each other.
template <class Coefficient>
Real polynomial(Algebra& algebra, Real x, int terms, const Coefficient& coefficient) {
  const Real square = algebra.multiply(x, x);
  std::array<Real, 2> halves{};
  for (int i = terms; i-- > 0;) {
    halves[i % 2] = algebra.multiply_add(halves[i % 2], square, algebra.constant(coefficient(i)));
  }
  return algebra.multiply_add(halves[1], x, halves[0]);
}

}  // namespace

Real exponent_of(Algebra& algebra, Real size) {
  const Real field = algebra.emit(Code::bit_or, algebra.emit(Code::shift_down, size),
                                  algebra.constant(whole_number_bias(algebra)));
  return algebra.subtract(field,
                          algebra.constant(whole_number_bias(algebra) + algebra.limits.bias));
}

Real power_of_two(Algebra& algebra, Real n, bool inverse) {
  const Real bias = algebra.constant(whole_number_bias(algebra) + algebra.limits.bias);
  return algebra.emit(Code::shift_up, inverse ? algebra.subtract(bias, n) : algebra.add(bias, n));
}

// exp(x) = 2^n exp(r), where |r| is at most log(2) / 2, and Taylor's series gives exp(r).
Real exponential(Algebra& algebra, Real x) {
  const double beyond = algebra.limits.bias;  // it overflows or vanishes well before that
  x = algebra.min(algebra.constant(beyond),
                  algebra.max(algebra.constant(-beyond), x));  // NaN stays
  const Real n = nearest_whole(algebra, algebra.multiply(x, algebra.constant(std::numbers::log2e)));
  Real r = algebra.multiply_add(n, algebra.constant(log_two_head), x, true);
  r = algebra.multiply_add(n, algebra.constant(log_two_tail), r, true);
  const Real rest = polynomial(algebra, r, algebra.limits.is_double() ? 12 : 6,
                               [](int i) { return 1 / std::tgamma(i + 3.0); });
  const Real near_one =
      algebra.add(algebra.one, algebra.multiply_add(algebra.multiply(r, r), rest, r));
  const Real half = nearest_whole(algebra, algebra.multiply(n, algebra.constant(0.5)));
  return algebra.multiply(algebra.multiply(near_one, power_of_two(algebra, half)),
                          power_of_two(algebra, algebra.subtract(n, half)));
}

// log(x) = n log(2) + log(1 + f), where 1 + f is within a factor of sqrt(2) of 1. With
// s = f / (2 + f) that is 2 atanh(s), and 2 s = f - s f.
Real logarithm(Algebra& algebra, Real x) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const int shift = algebra.limits.mantissa_bits + 2;
  const Real is_small = algebra.less(x, algebra.one);
  const Real scaled = algebra.multiply(
      x,
      algebra.select(is_small, algebra.constant(std::ldexp(1.0, shift)), algebra.constant(0.25)));
  const Real power =
      exponent_of(algebra, algebra.multiply(scaled, algebra.constant(std::numbers::sqrt2)));
  const Real n =
      algebra.add(power, algebra.select(is_small, algebra.constant(-shift), algebra.constant(2)));
  const Real f =
      algebra.multiply_add(scaled, power_of_two(algebra, power, true), algebra.constant(-1));
  const Real s = algebra.divide(f, algebra.add(f, algebra.constant(2)));
  const Real square = algebra.multiply(s, s);
  const Real rest = polynomial(algebra, square, algebra.limits.is_double() ? 10 : 4,
                               [](int i) { return 2 / (2.0 * i + 3); });
  const Real small =
      algebra.multiply_add(s, algebra.multiply_add(square, rest, f, true),
                           algebra.multiply(n, algebra.constant(log_two_tail)), true);
  const Real value = algebra.multiply_add(n, algebra.constant(log_two_head), algebra.add(f, small));

  const Real is_plain = algebra.emit(Code::bit_and, algebra.less(zero, x),
                                     algebra.less(x, algebra.constant(infinity)));
  // A mask that is set is a NaN.
  const Real other = algebra.select(algebra.emit(Code::equal, x, zero), algebra.constant(-infinity),
                                    algebra.emit(Code::bit_or, x, algebra.less(x, zero)));
  return algebra.select(is_plain, value, other);
}

}  // namespace shoal::cpu
