#pragma once

#include "support/math/long_sum.hpp"

#include <shoal/detail/element.hpp>

#include <algorithm>

namespace shoal::reference {

/// A sum whose error does not grow with the number of its terms.
template <class T>
class Sum {
 public:
  void add(T term) {
    rest_ += term;
    for (int part = 0; part < (detail::is_complex<T> ? 2 : 1); ++part) {
      math::settle(parts(total_)[part], parts(rest_)[part]);
    }
  }

  [[nodiscard]] T total() const { return total_; }

 private:
  static auto* parts(T& value) { return reinterpret_cast<detail::Real<T>*>(&value); }

  T total_{0};
  T rest_{0};
};

/// The sum of `term(i)` for i in [0, count).
template <class T, class Term>
T sum_of(Index count, const Term& term) {
  constexpr Index block_terms = 64;
  Sum<T> sum;
  for (Index first = 0; first < count; first += block_terms) {
    T block{0};
    for (Index i = first, end = std::min(count, first + block_terms); i < end; ++i) {
      block += term(i);
    }
    if (count <= block_terms) {
      return block;
    }
    sum.add(block);
  }
  return sum.total();
}

}  // namespace shoal::reference
