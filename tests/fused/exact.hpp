// The oracle of fused functions: the operations on a `Value`, as a textbook defines them, on
// numbers. It shares no code with the library.
#pragma once

#include <shoal/arguments.hpp>

#include "testkit/oracle.hpp"

#include <functional>
#include <vector>

namespace shoal::testkit {

/// A matrix in long double, with an estimate of the rounding error that a fused function has in it.
class Exact {
 public:
  using Rule = std::function<Wide(Index, Index)>;

  Exact() = default;
  Exact(double number) : Exact(Value(number)) {}
  Exact(Value number);
  explicit Exact(const Dense& dense);
  /// `inherited` is the error that it has before its own rounding.
  Exact(Index rows, Index cols, const Rule& rule, long double inherited);

  static Exact zeros(Index rows, Index cols);
  static Exact identity(Index n);

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }
  /// A 1x1 value stands beside every element.
  [[nodiscard]] Wide at(Index i, Index j) const { return cells_[is_scalar() ? 0 : i + j * rows_]; }
  [[nodiscard]] bool is_scalar() const { return rows_ == 1 && cols_ == 1; }
  [[nodiscard]] long double largest() const;

  [[nodiscard]] Exact block(Index row, Index col, Index rows, Index cols) const;
  Exact operator()(Index row, Index col) const { return block(row, col, 1, 1); }
  void set(Index row, Index col, const Exact& part);

  /// In each element, in unit roundoffs. It is what is likely, and no bound.
  long double error = 0;

 private:
  Index rows_ = 0;
  Index cols_ = 0;
  std::vector<Wide> cells_;
};

Exact operator+(const Exact& a, const Exact& b);
Exact operator-(const Exact& a, const Exact& b);
Exact operator-(const Exact& a);
Exact operator*(const Exact& a, const Exact& b);
Exact operator/(const Exact& a, const Exact& s);
Exact operator<(const Exact& a, const Exact& b);
Exact operator>=(const Exact& a, const Exact& b);
Exact operator!=(const Exact& a, const Exact& b);

Exact transposed(const Exact& a);
Exact adjoint(const Exact& a);
Exact diagonal(const Exact& a);
Exact symmetric(Uplo uplo, const Exact& a);
Exact hermitian(Uplo uplo, const Exact& a);
Exact sum(const Exact& a);
Exact trace(const Exact& a);
Exact norm(const Exact& a);
Exact dot(const Exact& a, const Exact& b);
Exact times(const Exact& a, const Exact& b);
Exact min(const Exact& a, const Exact& b);
Exact max(const Exact& a, const Exact& b);
Exact select(const Exact& condition, const Exact& u, const Exact& v);

// The errors of these hold for small arguments, and for those of `sqrt` and `log` from 1 on.
Exact sqrt(const Exact& a);
Exact abs(const Exact& a);
Exact exp(const Exact& a);
Exact log(const Exact& a);

// The errors of these hold for matrices whose singular values are near 1. A Cholesky factor that
// does not exist is NaN.
Exact cholesky(const Exact& a);
Exact solve_triangular(Uplo uplo, const Exact& a, const Exact& b);
Exact solve_positive(const Exact& a, const Exact& b);
Exact solve(const Exact& a, const Exact& b);
Exact inverse(const Exact& a);
Exact determinant(const Exact& a);

}  // namespace shoal::testkit
