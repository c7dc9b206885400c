#include "testkit/oracle.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace shoal::testkit {
namespace {

/// A sum, and the same sum over the magnitudes of all that it multiplies.
template <class Real>
struct Total {
  std::complex<Real> value;
  Real magnitude = 0;
};

using Row = std::span<const Value>;

// Gradual underflow errs by as much as rounding the smallest normal number does. So adding that
// number, `least`, to every magnitude carries the relative bounds over to the subnormal range.
Total<long double> wide_dot(Row x, Row y, bool complex, long double least) {
  long double real = 0;
  long double imag = 0;
  long double total = 0;
  if (complex) {
    for (std::size_t l = 0; l < x.size(); ++l) {
      const long double re = x[l].real();
      const long double im = x[l].imag();
      real += re * y[l].real() - im * y[l].imag();
      imag += re * y[l].imag() + im * y[l].real();
      total += (norm1(Wide{x[l]}) + least) * (norm1(Wide{y[l]}) + least);
    }
  } else {
    for (std::size_t l = 0; l < x.size(); ++l) {
      const long double left = x[l].real();
      const long double right = y[l].real();
      real += left * right;
      total += (std::abs(left) + least) * (std::abs(right) + least);
    }
  }
  return {{real, imag}, total + least};
}

/// Four chains of additions: one for each product of two complex numbers' parts, or for every
/// fourth real term. So a term is rounded less often than the tolerance allows the library.
Total<double> quick_dot(Row x, Row y, bool complex) {
  using Pair [[gnu::vector_size(16)]] = double;
  using Bits [[gnu::vector_size(16)]] = std::int64_t;
  constexpr std::int64_t no_sign = std::numeric_limits<std::int64_t>::max();
  Pair low{};
  Pair high{};
  Pair sizes{};
  const auto add = [&](Pair first, Pair second) {
    low += first;
    high += second;
    sizes += std::bit_cast<Pair>(std::bit_cast<Bits>(first) & no_sign) +
             std::bit_cast<Pair>(std::bit_cast<Bits>(second) & no_sign);
  };
  if (complex) {
    for (std::size_t l = 0; l < x.size(); ++l) {
      const Pair left{x[l].real(), x[l].imag()};
      add(left * Pair{y[l].real(), y[l].imag()}, left * Pair{y[l].imag(), y[l].real()});
    }
    return {{low[0] - low[1], high[0] + high[1]}, sizes[0] + sizes[1]};
  }
  const auto two = [](Row row, std::size_t l) { return Pair{row[l].real(), row[l + 1].real()}; };
  std::size_t l = 0;
  for (; l + 4 <= x.size(); l += 4) {
    add(two(x, l) * two(y, l), two(x, l + 2) * two(y, l + 2));
  }
  const auto last = [&](std::size_t at) { return at < x.size() ? x[at].real() * y[at].real() : 0; };
  add(Pair{last(l), last(l + 1)}, Pair{last(l + 2), 0});
  return {(low[0] + low[1]) + (high[0] + high[1]), sizes[0] + sizes[1]};
}

std::vector<Value> applied(const Dense& a, Row x) {
  std::vector<Value> y(a.rows());
  for (Index i = 0; i < a.rows(); ++i) {
    y[i] = quick_dot(a.row(i), x, true).value;
  }
  return y;
}

}  // namespace

void Sum::add(Value scalar, Dense x) {
  if (scalar != 0.0) {
    terms_.push_back({scalar, std::move(x), std::nullopt});
    ++length_;
  }
}

void Sum::add(Value scalar, Dense x, const Dense& y) {
  if (const Index k = x.cols(); scalar != 0.0 && k > 0) {
    terms_.push_back({scalar, std::move(x), y.turned(false)});
    length_ += k;
    own_roundings_ = std::max(own_roundings_, is_complex(type_) ? k + 1 : (k + 3) / 4 + 2);
  }
}

// A complex quotient by Smith's method errs by up to 7 sqrt(2) roundings in modulus, or 14 in
// norm1: as much as 7 complex terms.
void Sum::allow_division() { length_ += is_complex(type_) ? 7 : 1; }

// A term is rounded once for each of its two products and at most once for each other term. With
// complex numbers each of those is two real roundings.
double Sum::roundings() const {
  return static_cast<double>((length_ + 1) * (is_complex(type_) ? 2 : 1));
}

// That many roundings give gamma = n u / (1 - n u).
Bounded Sum::at(Index row, Index col) const {
  const long double least = limits_.smallest_normal;
  Total<long double> sum;
  for (const auto& [scalar, x, columns] : terms_) {
    const Total<long double> term =
        columns ? wide_dot(x.row(row), columns->row(col), is_complex(type_), least)
                : Total<long double>{x(row, col), norm1(Wide{x(row, col)}) + least};
    sum.value += times(Wide{scalar}, term.value);
    sum.magnitude += (norm1(Wide{scalar}) + least) * term.magnitude + least;
  }
  const long double own_roundoff = std::numeric_limits<long double>::epsilon() / 2;
  const long double first_order = roundings() * (limits_.unit_roundoff + own_roundoff);
  return {sum.value, first_order / (1 - first_order) * sum.magnitude};
}

// The sum in double is within `own` of the exact one, relative to the magnitude. So whatever is
// within the rest of the tolerance of it is within the tolerance of the exact one. The 1% on each
// side covers all of second order, and `underflow` what subnormal products lose.
bool Sum::surely_explains(Index row, Index col, Value computed) const {
  const auto own =
      static_cast<double>(own_roundings_ + (is_complex(type_) ? 2 : 1) + std::ssize(terms_) - 1);
  const double rest = 0.99 * roundings() * limits_.unit_roundoff - 1.01 * own * 0x1p-53;
  if (rest <= 0) {
    return false;
  }
  Total<double> sum;
  double underflow = 0;
  for (const auto& [scalar, x, columns] : terms_) {
    const Total<double> term = columns ? quick_dot(x.row(row), columns->row(col), is_complex(type_))
                                       : Total<double>{x(row, col), norm1(x(row, col))};
    sum.value += times(scalar, term.value);
    sum.magnitude += norm1(scalar) * term.magnitude;
    underflow += (1 + norm1(scalar)) * 1e-290;
  }
  return std::isfinite(sum.magnitude) &&
         norm1(computed - sum.value) + underflow <= rest * sum.magnitude;
}

bool Sum::explains(Index row, Index col, Value computed) const {
  if (surely_explains(row, col, computed)) {
    return true;
  }
  const Bounded wanted = at(row, col);
  return norm1(wanted.value - Wide{computed}) <= wanted.tolerance;
}

std::optional<Index> Sum::first_wrong_row(const Dense& computed) const {
  // No element is small, so no column's error is hidden, and no pattern lets errors cancel.
  std::vector<Value> probe(computed.cols());
  for (Index j = 0; j < computed.cols(); ++j) {
    probe[j] = std::polar(1.0, static_cast<double>(j * j));
  }
  std::vector<Value> rest = applied(computed, probe);
  double largest_square = 0;  // the mean one, of any term
  for (const auto& [scalar, x, columns] : terms_) {
    const std::vector<Value> term =
        applied(x, columns ? applied(columns->turned(false), probe) : probe);
    double squares = 0;
    for (Index i = 0; i < computed.rows(); ++i) {
      rest[i] -= scalar * term[i];
      squares += std::norm(scalar * term[i]);
    }
    largest_square = std::max(largest_square, squares / static_cast<double>(computed.rows()));
  }
  // With random signs, the error of a sum in units of the last place grows as its length's root.
  const auto longest = static_cast<double>(std::max(length_, computed.cols()));
  const double allowed = 32 * limits_.unit_roundoff * std::sqrt(longest * largest_square);
  const auto wrong = std::ranges::find_if(
      rest, [&](Value error) { return !(std::abs(error) <= allowed && std::isfinite(allowed)); });
  return wrong == rest.end() ? std::nullopt : std::optional<Index>{wrong - rest.begin()};
}

}  // namespace shoal::testkit
