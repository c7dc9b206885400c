#pragma once

#include <shoal/arguments.hpp>
#include <shoal/index.hpp>

#include "validation/element.hpp"
#include "validation/routine.hpp"

#include <complex>
#include <span>
#include <vector>

// The routines as a textbook defines them, on dense matrices, in long double. It shares no code
// with the library. The elements that a routine uses must be finite.
namespace shoal::validation {

using Wide = std::complex<long double>;

/// A dense array, stored row by row.
template <class T>
class Grid {
 public:
  Grid() = default;
  Grid(Index rows, Index cols) : rows_(rows), cols_(cols), cells_(rows * cols) {}

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }
  T& operator()(Index row, Index col) { return cells_[row * cols_ + col]; }
  const T& operator()(Index row, Index col) const { return cells_[row * cols_ + col]; }
  [[nodiscard]] std::span<const T> row(Index index) const {
    return std::span{cells_}.subspan(index * cols_, cols_);
  }

 private:
  Index rows_ = 0;
  Index cols_ = 0;
  std::vector<T> cells_;
};

using Dense = Grid<Value>;

/// A matrix that is built up from zero by adding products, together with a bound for each element
/// on the error of computing it in `type`, in any order, with or without fused multiply-adds.
class Sum {
 public:
  Sum(Type type, Index rows, Index cols);

  /// Adds `factor` x. If `factor` is 0, x is not read.
  void add(Value factor, const Dense& x);
  /// Adds `factor` x y. If `factor` is 0, x and y are not read.
  void add(Value factor, const Dense& x, const Dense& y);
  /// Widens the bound by the error of one division, or of a reciprocal and a product.
  void allow_division();

  [[nodiscard]] Wide value(Index row, Index col) const { return cells_(row, col).value; }
  /// A bound on `norm1(computed - value)`.
  [[nodiscard]] long double tolerance(Index row, Index col) const;

 private:
  struct Cell {
    Wide value;
    long double magnitude = 0;  // the same sum, over the magnitudes of all factors
  };

  [[nodiscard]] long double magnitude(Value value) const;
  [[nodiscard]] Cell dot(std::span<const Value> x, std::span<const Value> y) const;
  void accumulate(Cell& cell, Value factor, const Cell& term) const;

  Type type_;
  long double smallest_normal_;
  Grid<Cell> cells_;
  Index terms_ = 0;
};

/// |re| + |im|. In this norm complex arithmetic obeys the error bounds of real arithmetic.
inline long double norm1(Wide value) { return std::abs(value.real()) + std::abs(value.imag()); }

/// The arguments of one item. What the routine does not use may hold anything.
struct Item {
  Side side = Side::left;
  Uplo uplo = Uplo::lower;
  Diag diag = Diag::non_unit;
  Value alpha;
  Dense a;
  Dense b;
};

/// Adds all of a routine's result but beta C. Rank updates fill both triangles. Not for trsm.
void add_products(Sum& sum, Routine routine, const Item& item);

/// A X - alpha B, or X A - alpha B: within its tolerance of 0 if `x` solves the item with a small
/// componentwise backward error, however ill-conditioned A is.
Sum trsm_residual(Type type, const Item& item, const Dense& x);

}  // namespace shoal::validation
