#pragma once

#include "cpu/fused/tape/formulas.hpp"

#include <vector>

// Linear algebra on numbers that stand for formulas. A real element is a complex one whose
// imaginary part is a structural zero, so one piece of code gives the formulas for both.
namespace shoal::cpu {

struct Symbol {
  Real re = zero;
  Real im = zero;

  [[nodiscard]] bool is_real() const { return im == zero; }
};

/// A matrix of them, column after column.
struct Symbols {
  Symbols() = default;
  Symbols(Index row_count, Index col_count)
      : rows(row_count), cols(col_count), elements(row_count * col_count) {}
  explicit Symbols(Symbol scalar) : rows(1), cols(1), elements{scalar} {}

  template <class Rule>
  static Symbols of(Index rows, Index cols, const Rule& rule) {
    Symbols made(rows, cols);
    for (Index j = 0; j < cols; ++j) {
      for (Index i = 0; i < rows; ++i) {
        made(i, j) = rule(i, j);
      }
    }
    return made;
  }

  Symbol& operator()(Index i, Index j) { return elements[i + j * rows]; }
  const Symbol& operator()(Index i, Index j) const { return elements[i + j * rows]; }

  [[nodiscard]] Symbols block(Index row, Index col, Index block_rows, Index block_cols) const {
    return of(block_rows, block_cols, [&](Index i, Index j) { return (*this)(row + i, col + j); });
  }
  void set(Index row, Index col, const Symbols& part) {
    for (Index e = 0; e < std::ssize(part.elements); ++e) {
      (*this)(row + e % part.rows, col + e / part.rows) = part.elements[e];
    }
  }

  Index rows = 0;
  Index cols = 0;
  std::vector<Symbol> elements;
};

/// The limits of the real type that the formulas will run in.
struct RealLimits {
  double epsilon;
  double least_normal;
  double largest;
  int mantissa_bits;
  int bias;

  [[nodiscard]] bool is_double() const { return mantissa_bits > 23; }
};

/// A number times `scale`, which is a power of two. Unless it is subnormal, the larger part of the
/// `mantissa` is from 2 to 4.
struct Normalised {
  Symbol mantissa;
  Real scale;
};

/// To divide by `number` is to multiply by `scale`, and then by `reciprocal`. The scale keeps the
/// reciprocal of a number at an end of the range finite and normal.
struct Divisor {
  Symbol number;
  Symbol reciprocal;
  Real scale;
  Normalised normalised = {};
};

class Algebra : public Formulas {
 public:
  Algebra(math::ElementType type, const LaneKernels& kernels);

  using Formulas::add;
  using Formulas::multiply;
  using Formulas::multiply_add;
  using Formulas::select;
  using Formulas::subtract;

  Symbol add(Symbol a, Symbol b) { return {add(a.re, b.re), add(a.im, b.im)}; }
  Symbol subtract(Symbol a, Symbol b) { return {subtract(a.re, b.re), subtract(a.im, b.im)}; }
  Symbol multiply(Symbol a, Symbol b) { return multiply_add(a, b, {}); }
  Symbol multiply_add(Symbol a, Symbol b, Symbol c, bool subtracts = false);
  Symbol scaled(Symbol a, Real scale) { return {multiply(a.re, scale), multiply(a.im, scale)}; }
  Symbol conjugate(Symbol a) { return {a.re, negate(a.im)}; }
  Symbol select(Real mask, Symbol yes, Symbol no) {
    return {select(mask, yes.re, no.re), select(mask, yes.im, no.im)};
  }
  /// |re| + |im|
  Real size(Symbol a) { return add(abs(a.re), abs(a.im)); }

  Normalised normalised(Symbol a);
  Divisor divisor(Symbol a);
  /// `uses` is the number of times that the divisor serves. For a few, a reciprocal does not pay.
  Symbol divided(Symbol a, const Divisor& by, Index uses);

  Real sum(std::span<const Real> terms);
  Real norm(const Symbols& a);
  /// C + A B, or C - A B.
  Symbols multiply_add(const Symbols& a, const Symbols& b, Symbols c, bool subtracts);

  const RealLimits limits;
  const bool complex;
  const int tile_rows;
  const int tile_cols;
};

}  // namespace shoal::cpu
