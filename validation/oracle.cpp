#include "validation/oracle.hpp"

#include <cmath>
#include <limits>
#include <stdexcept>

namespace shoal::validation {
namespace {

template <class Element>
Dense tabulate(Index rows, Index cols, Element element) {
  Dense result{rows, cols};
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < cols; ++j) {
      result(i, j) = element(i, j);
    }
  }
  return result;
}

Dense transpose(const Dense& a) {
  return tabulate(a.cols(), a.rows(), [&](Index i, Index j) { return a(j, i); });
}

Dense conjugate_transpose(const Dense& a) {
  return tabulate(a.cols(), a.rows(), [&](Index i, Index j) { return std::conj(a(j, i)); });
}

Dense symmetric(const Dense& a, Uplo uplo) {
  return tabulate(a.rows(), a.cols(),
                  [&](Index i, Index j) { return in_triangle(uplo, i, j) ? a(i, j) : a(j, i); });
}

Dense hermitian(const Dense& a, Uplo uplo) {
  return tabulate(a.rows(), a.cols(), [&](Index i, Index j) -> Value {
    if (i == j) {
      return a(i, i).real();
    }
    return in_triangle(uplo, i, j) ? a(i, j) : std::conj(a(j, i));
  });
}

Dense triangular(const Dense& a, Uplo uplo, Diag diag) {
  return tabulate(a.rows(), a.cols(), [&](Index i, Index j) -> Value {
    if (i == j && diag == Diag::unit) {
      return 1;
    }
    return in_triangle(uplo, i, j) ? a(i, j) : 0;
  });
}

void add_on_side(Sum& sum, Side side, Value alpha, const Dense& square, const Dense& other) {
  if (side == Side::left) {
    sum.add(alpha, square, other);
  } else {
    sum.add(alpha, other, square);
  }
}

}  // namespace

Sum::Sum(Type type, Index rows, Index cols)
    : type_(type), smallest_normal_(limits(type).smallest_normal), cells_(rows, cols) {}

// Gradual underflow errs by as much as rounding the smallest normal number does. So adding that
// number to every magnitude carries the relative bounds over to the subnormal range.
long double Sum::magnitude(Value value) const { return norm1(value) + smallest_normal_; }

Sum::Cell Sum::dot(std::span<const Value> x, std::span<const Value> y) const {
  // Written out, since nearly all of a check's time is spent here, and std::complex's product
  // takes care over infinities.
  long double real = 0;
  long double imag = 0;
  long double total = 0;
  if (is_complex(type_)) {
    for (std::size_t l = 0; l < x.size(); ++l) {
      const long double re = x[l].real();
      const long double im = x[l].imag();
      real += re * y[l].real() - im * y[l].imag();
      imag += re * y[l].imag() + im * y[l].real();
      total += magnitude(x[l]) * magnitude(y[l]);
    }
  } else {
    for (std::size_t l = 0; l < x.size(); ++l) {
      const long double left = x[l].real();
      const long double right = y[l].real();
      real += left * right;
      total += (std::abs(left) + smallest_normal_) * (std::abs(right) + smallest_normal_);
    }
  }
  return {{real, imag}, total + smallest_normal_};
}

void Sum::accumulate(Cell& cell, Value factor, const Cell& term) const {
  cell.value += Wide{factor} * term.value;
  cell.magnitude += magnitude(factor) * term.magnitude + smallest_normal_;
}

void Sum::add(Value factor, const Dense& x) {
  if (factor == 0.0) {
    return;
  }
  for (Index i = 0; i < cells_.rows(); ++i) {
    for (Index j = 0; j < cells_.cols(); ++j) {
      accumulate(cells_(i, j), factor, {x(i, j), magnitude(x(i, j))});
    }
  }
  ++terms_;
}

void Sum::add(Value factor, const Dense& x, const Dense& y) {
  if (factor == 0.0 || x.cols() == 0) {
    return;
  }
  const Dense columns = transpose(y);
  for (Index i = 0; i < cells_.rows(); ++i) {
    for (Index j = 0; j < cells_.cols(); ++j) {
      accumulate(cells_(i, j), factor, dot(x.row(i), columns.row(j)));
    }
  }
  terms_ += x.cols();
}

// A complex quotient by Smith's method errs by up to 7 sqrt(2) roundings in modulus, or 14 in
// norm1: as much as 7 complex terms.
void Sum::allow_division() { terms_ += is_complex(type_) ? 7 : 1; }

// A term is rounded once for each of its two products and at most once for each other term. With
// complex numbers each of those is two real roundings. That many give gamma = n u / (1 - n u).
long double Sum::tolerance(Index row, Index col) const {
  const auto roundings = static_cast<long double>((terms_ + 1) * (is_complex(type_) ? 2 : 1));
  const long double own_roundoff = std::numeric_limits<long double>::epsilon() / 2;
  const long double first_order = roundings * (limits(type_).unit_roundoff + own_roundoff);
  return first_order / (1 - first_order) * cells_(row, col).magnitude;
}

void add_products(Sum& sum, Routine routine, const Item& item) {
  const auto& [side, uplo, diag, alpha, a, b] = item;
  switch (routine) {
    case Routine::gemm: sum.add(alpha, a, b); break;
    case Routine::symm: add_on_side(sum, side, alpha, symmetric(a, uplo), b); break;
    case Routine::hemm: add_on_side(sum, side, alpha, hermitian(a, uplo), b); break;
    case Routine::syrk: sum.add(alpha, a, transpose(a)); break;
    case Routine::herk: sum.add(alpha, a, conjugate_transpose(a)); break;
    case Routine::syr2k:
      sum.add(alpha, a, transpose(b));
      sum.add(alpha, b, transpose(a));
      break;
    case Routine::her2k:
      sum.add(alpha, a, conjugate_transpose(b));
      sum.add(std::conj(alpha), b, conjugate_transpose(a));
      break;
    case Routine::trmm: add_on_side(sum, side, alpha, triangular(a, uplo, diag), b); break;
    case Routine::trsm: throw std::logic_error("trsm is no product: see trsm_residual");
  }
}

Sum trsm_residual(Type type, const Item& item, const Dense& x) {
  Sum residual{type, x.rows(), x.cols()};
  add_on_side(residual, item.side, 1, triangular(item.a, item.uplo, item.diag), x);
  residual.add(-item.alpha, item.b);
  residual.allow_division();
  return residual;
}

}  // namespace shoal::validation
