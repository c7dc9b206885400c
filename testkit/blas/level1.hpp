// What the judges of level 1 share.
#pragma once

#include <shoal/level1.hpp>

#include "testkit/arguments.hpp"
#include "testkit/judge.hpp"

#include <cmath>

namespace shoal::testkit {

/// a x + b y, as a type with that unit roundoff may compute it.
inline Bounded combination(double roundoff, Wide a, Wide x, Wide b = 0, Wide y = 0) {
  return {times(a, x) + times(b, y), 4 * (norm1(a) * norm1(x) + norm1(b) * norm1(y)) * roundoff};
}

/// A sum over the elements of a matrix.
struct Reduction {
  Wide value;
  long double magnitude = 0;  ///< The sum of the terms' moduli.
  /// The error that is allowed, relative to that. The worst case grows with the length, and would
  /// hide a lost term in a long sum of floats. With random data the error grows like the root.
  long double growth;

  template <class Term>
  Reduction(Type type, const Dense& x, Term term)
      : growth((4 + 2 * std::sqrt(static_cast<long double>(x.rows() * x.cols()))) *
               limits(type).unit_roundoff) {
    Wide excess;  // Kahan's, for where a long double is a double
    for (Index i = 0; i < x.rows(); ++i) {
      for (Index j = 0; j < x.cols(); ++j) {
        const Wide added = term(i, j);
        const Wide next = value + (added - excess);
        excess = (next - value) - (added - excess);
        value = next;
        magnitude += modulus(added);
      }
    }
  }

  [[nodiscard]] Bounded bounded() const { return {value, growth * magnitude}; }
};

}  // namespace shoal::testkit
