#pragma once

#include <shoal/index.hpp>

#include "testkit/dense.hpp"

#include <cmath>
#include <complex>
#include <optional>
#include <vector>

// Products as a textbook defines them, on dense matrices, in long double. It shares no code with
// the library. The elements must be finite.
namespace shoal::testkit {

using Wide = std::complex<long double>;

/// |re| + |im|. In this norm complex arithmetic obeys the error bounds of real arithmetic.
template <class Real>
Real norm1(std::complex<Real> value) {
  return std::abs(value.real()) + std::abs(value.imag());
}

inline long double modulus(Wide x) {
  // `std::abs` is slow. Only where a long double is a double can a double's square be out of range.
  return sizeof(long double) > sizeof(double) ? std::sqrt(x.real() * x.real() + x.imag() * x.imag())
                                              : std::abs(x);
}

/// A product without `std::complex`'s slow care over infinities.
template <class Real>
std::complex<Real> times(std::complex<Real> x, std::complex<Real> y) {
  return {x.real() * y.real() - x.imag() * y.imag(), x.real() * y.imag() + x.imag() * y.real()};
}

/// A value, and how far from it a computed one may lie.
struct Bounded {
  Wide value;
  long double tolerance = 0;
};

/// A matrix that is a sum of products, with a bound for each element on the error of computing it
/// in `type`, in any order, with or without fused multiply-adds.
class Sum {
 public:
  explicit Sum(Type type) : type_(type), limits_(limits(type)) {}

  /// Adds `scalar` x. If `scalar` is 0, x is not read.
  void add(Value scalar, Dense x);
  /// Adds `scalar` x y. If `scalar` is 0, x and y are not read.
  void add(Value scalar, Dense x, const Dense& y);
  /// Widens the bound by the error of one division, or of a reciprocal and a product.
  void allow_division();

  /// One element. Its tolerance bounds `norm1(computed - value)`.
  [[nodiscard]] Bounded at(Index row, Index col) const;

  /// Whether `computed` is within that tolerance. This is the verdict of `at`, but most right
  /// answers are accepted several times faster, by a sum in double that allows for its own error.
  [[nodiscard]] bool explains(Index row, Index col, Value computed) const;

  /// The number of terms in each element.
  [[nodiscard]] Index length() const { return length_; }

  /// Freivalds' check, for a benchmark's large items: both sides are applied to a vector, which
  /// covers every element in O(n^2). The tolerance holds only for random signs.
  [[nodiscard]] std::optional<Index> first_wrong_row(const Dense& computed) const;

 private:
  struct Term {
    Value scalar;
    Dense x;
    std::optional<Dense> columns;  // of y
  };

  [[nodiscard]] double roundings() const;
  [[nodiscard]] bool surely_explains(Index row, Index col, Value computed) const;

  Type type_;
  Limits limits_;
  std::vector<Term> terms_;
  Index length_ = 0;
  Index own_roundings_ = 0;  // at most, of any one product in `surely_explains`
};

}  // namespace shoal::testkit
