#pragma once

#include "support/math/complex_range.hpp"
#include "support/math/layout.hpp"
#include "support/math/long_sum.hpp"

#include <shoal/detail/narrow.hpp>

#include <cmath>
#include <cstdint>

// What a fused function that runs step by step needs beside BLAS and the factorisations: a formula
// for each element of an output Y, from the inputs A, B and C. Every backend evaluates it with this
// code, GPU kernels too.
namespace shoal::math {

enum class Formula : std::uint8_t {
  // Of the elements in the same place.
  copy,
  add,
  subtract,
  negate,
  times,
  divide,
  sqrt,
  abs,
  exp,
  log,
  real,
  imaginary,
  min,
  max,
  less,  ///< A comparison gives 1 or 0.
  less_equal,
  equal,
  select,  ///< B where A is not 0, and else C.

  mask,   ///< Y becomes 0 where A's pattern has a structural zero.
  mend,   ///< Where the product Y = A B is NaN, it is summed again without the structural zeros.
  spoil,  ///< Y becomes NaN if the code in A is not 0.
  clear,  ///< Y becomes 0 if the code in A is not 0.

  // Y is 1x1, and A has `k` pivots on its diagonal.
  check,        ///< Y is a code. If it is 0 and a pivot is bad, it is set; see `Pointwise::code`.
  determinant,  ///< Of LU factors, whose row swaps are in B.
  sign,
  log_determinant,
};

/// A formula for the m x n elements of Y, or for those of its lower triangle.
struct Pointwise {
  Formula formula = Formula::copy;
  Structure region = Structure::general;
  Index m = 1;
  Index n = 1;
  Index k = 0;
  Layout y = {};
  Layout a = {};
  Layout b = {};
  Layout c = {};
  /// What `check` writes; if 0, the position from 1 of the bad pivot. Bad is the one whose position
  /// is in B, or the last if that is past it, and any that these two flags make so.
  std::int32_t code = 0;
  bool refuses_zero = false;
  bool refuses_infinity = false;  ///< And NaN.

  [[nodiscard]] SHOAL_HOST_DEVICE Index first_row(Index j) const {
    return region == Structure::general ? 0 : region == Structure::triangular ? j : j + 1;
  }
};

/// The memory of one item. A pattern has a byte for each element, column after column, which is 0
/// for a structural zero. It is null if there is none.
struct PointwiseItem {
  void* y;
  const void* a;
  const void* b;
  const void* c;
  const std::uint8_t* a_pattern;
  const std::uint8_t* b_pattern;
};

/// For elements of `Parts` real numbers each.
template <class R, int Parts>
class Evaluator {
  using Number = ComplexParts<R>;
  static constexpr bool complex = Parts == 2;

 public:
  SHOAL_HOST_DEVICE Evaluator(const Pointwise& op, const PointwiseItem& item)
      : op_(op), item_(item) {}

  /// `formula` is the operation's own. A caller that has it as a constant gets the code of that
  /// one.
  [[gnu::always_inline]] SHOAL_HOST_DEVICE void run(Formula formula, Index i, Index j) const {
    switch (formula) {
      case Formula::copy: return put(i, j, a(i, j));
      case Formula::add: return put(i, j, {a(i, j).re + b(i, j).re, a(i, j).im + b(i, j).im});
      case Formula::subtract: return put(i, j, {a(i, j).re - b(i, j).re, a(i, j).im - b(i, j).im});
      case Formula::negate: return put(i, j, {-a(i, j).re, -a(i, j).im});
      case Formula::times: return put(i, j, product(a(i, j), b(i, j)));
      case Formula::divide: return put(i, j, quotient(a(i, j), b(i, j)));
      case Formula::sqrt: return put(i, j, {std::sqrt(a(i, j).re), 0});
      case Formula::abs: return put(i, j, {std::fabs(a(i, j).re), 0});
      case Formula::exp: return put(i, j, {std::exp(a(i, j).re), 0});
      case Formula::log: return put(i, j, {std::log(a(i, j).re), 0});
      case Formula::real: return put(i, j, {a(i, j).re, 0});
      case Formula::imaginary: return put(i, j, {a(i, j).im, 0});
      case Formula::min: return put(i, j, first_if(a(i, j).re < b(i, j).re, a(i, j), b(i, j)));
      case Formula::max: return put(i, j, first_if(a(i, j).re > b(i, j).re, a(i, j), b(i, j)));
      case Formula::less: return put(i, j, truth(a(i, j).re < b(i, j).re));
      case Formula::less_equal: return put(i, j, truth(a(i, j).re <= b(i, j).re));
      case Formula::equal: return put(i, j, truth(a(i, j).re == b(i, j).re));
      case Formula::select: return put(i, j, a(i, j).re != 0 ? b(i, j) : at(item_.c, op_.c, i, j));
      case Formula::mask: return put_if(item_.a_pattern[i + j * op_.m] == 0, i, j, 0);
      case Formula::mend: return mend(i, j);
      case Formula::spoil: return put_if(has_failed(), i, j, static_cast<R>(__builtin_nanf("")));
      case Formula::clear: return put_if(has_failed(), i, j, 0);
      case Formula::check: return check();
      case Formula::determinant:
      case Formula::sign:
      case Formula::log_determinant: return put(0, 0, determinant(formula));
    }
  }

  [[nodiscard]] SHOAL_HOST_DEVICE bool has_failed() const {
    return *static_cast<const std::int32_t*>(item_.a) != 0;
  }

 private:
  static SHOAL_HOST_DEVICE Number at(const void* data, const Layout& layout, Index i, Index j) {
    const R* const parts =
        static_cast<const R*>(data) + (i * layout.row_stride + j * layout.col_stride) * Parts;
    return {parts[0], !complex ? 0 : layout.conjugate ? -parts[Parts - 1] : parts[Parts - 1]};
  }
  [[nodiscard]] SHOAL_HOST_DEVICE Number a(Index i, Index j) const {
    return at(item_.a, op_.a, i, j);
  }
  [[nodiscard]] SHOAL_HOST_DEVICE Number b(Index i, Index j) const {
    return at(item_.b, op_.b, i, j);
  }

  SHOAL_HOST_DEVICE void put(Index i, Index j, Number value) const {
    R* const parts =
        static_cast<R*>(item_.y) + (i * op_.y.row_stride + j * op_.y.col_stride) * Parts;
    parts[0] = value.re;
    if constexpr (complex) {
      parts[1] = op_.y.conjugate ? -value.im : value.im;
    }
  }
  SHOAL_HOST_DEVICE void put_if(bool wanted, Index i, Index j, R part) const {
    if (wanted) {
      put(i, j, {part, part});
    }
  }

  static SHOAL_HOST_DEVICE Number truth(bool holds) { return {holds ? R{1} : R{0}, 0}; }
  static SHOAL_HOST_DEVICE Number first_if(bool wins, Number x, Number y) {
    return wins || std::isnan(x.re) ? x : y;
  }
  static SHOAL_HOST_DEVICE Number product(Number x, Number y) {
    return complex ? Number{x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re}
                   : Number{x.re * y.re, 0};
  }
  static SHOAL_HOST_DEVICE Number quotient(Number x, Number y) {
    return complex && y.im != 0 ? divided_parts(x, y)
                                : Number{x.re / y.re, complex ? x.im / y.re : 0};
  }

  // A zero that should have been skipped changes a sum only by making it NaN.
  SHOAL_HOST_DEVICE void mend(Index i, Index j) const {
    if (const Number old = at(item_.y, op_.y, i, j); !std::isnan(old.re) && !std::isnan(old.im)) {
      return;
    }
    Number total{0, 0};
    Number rest{0, 0};
    for (Index p = 0; p < op_.k; ++p) {
      if ((item_.a_pattern == nullptr || item_.a_pattern[i + p * op_.m] != 0) &&
          (item_.b_pattern == nullptr || item_.b_pattern[p + j * op_.k] != 0)) {
        const Number term = product(a(i, p), b(p, j));
        rest = {rest.re + term.re, rest.im + term.im};
        settle(total.re, rest.re);
        settle(total.im, rest.im);
      }
    }
    put(i, j, total);
  }

  SHOAL_HOST_DEVICE void check() const {
    auto& code = *static_cast<std::int32_t*>(item_.y);
    const Index named = item_.b != nullptr ? *static_cast<const std::int32_t*>(item_.b) : 0;
    for (Index p = 0; code == 0 && p < op_.k; ++p) {
      const Number pivot = a(p, p);
      if (p + 1 == (named < op_.k ? named : op_.k) ||
          (op_.refuses_zero && pivot.re == 0 && pivot.im == 0) ||
          (op_.refuses_infinity && !(std::isfinite(pivot.re) && std::isfinite(pivot.im)))) {
        code = op_.code != 0 ? op_.code : static_cast<std::int32_t>(p + 1);
      }
    }
  }

  // Brings it near 1, by a power of two that it adds to `exponent`.
  static SHOAL_HOST_DEVICE Number normalised(Number x, Index& exponent) {
    const R size = std::fmax(std::fabs(x.re), std::fabs(x.im));
    const int power = size > 0 && std::isfinite(size) ? std::ilogb(size) : 0;
    exponent += power;
    return {std::ldexp(x.re, -power), std::ldexp(x.im, -power)};
  }

  [[nodiscard]] SHOAL_HOST_DEVICE Number determinant(Formula formula) const {
    Number mantissa{1, 0};
    Index exponent = 0;
    for (Index p = 0; p < op_.k; ++p) {
      const Number next = normalised(product(mantissa, normalised(a(p, p), exponent)), exponent);
      const bool swapped = static_cast<const std::int32_t*>(item_.b)[p] != p;
      mantissa = swapped ? Number{-next.re, -next.im} : next;
    }
    if (formula == Formula::determinant) {
      constexpr Index beyond = 10000;
      const auto power = static_cast<int>(exponent > beyond    ? beyond
                                          : exponent < -beyond ? -beyond
                                                               : exponent);
      return {std::ldexp(mantissa.re, power), std::ldexp(mantissa.im, power)};
    }
    const R size = std::sqrt(mantissa.re * mantissa.re + mantissa.im * mantissa.im);
    if (formula == Formula::log_determinant) {
      constexpr R log_of_two = static_cast<R>(0.693147180559945309417);
      return {std::log(size) + static_cast<R>(exponent) * log_of_two, 0};
    }
    return !(size > 0) ? Number{size, 0}
           : complex   ? Number{mantissa.re / size, mantissa.im / size}
                       : Number{std::copysign(R{1}, mantissa.re), 0};
  }

  const Pointwise& op_;
  PointwiseItem item_;
};

}  // namespace shoal::math
