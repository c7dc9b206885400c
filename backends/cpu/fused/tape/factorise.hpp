#pragma once

#include "cpu/fused/tape/algebra.hpp"

#include <shoal/detail/function.hpp>

// The formulas of factorisations and solves. No slot branches: rows are swapped under masks.
namespace shoal::cpu {

/// Gets the position from 0 of a pivot, and the mask of the slots in which it is sound.
using Verdict = detail::FunctionRef<Index, Real>;

/// A triangle, or the two of LU in one matrix.
struct Factors {
  Symbols matrix;
  std::vector<Divisor> diagonal = {};
  /// Of LU. Step k swaps row k in turn with each row i below it whose mask (i, k) is set.
  Symbols swaps = {};
};

Factors cholesky(Algebra& algebra, const Symbols& a, Verdict verdict);
Factors lu(Algebra& algebra, Symbols a);
/// A pivot is sound unless it is 0 or lost.
void check_pivots(Algebra& algebra, const Factors& lu, Verdict verdict);

/// With the lower or the upper triangle. Without a `diagonal`, that is all ones.
Symbols solve_triangular(Algebra& algebra, bool upper, const Symbols& a,
                         std::span<const Divisor> diagonal, Symbols b);
Symbols solve_lu(Algebra& algebra, const Factors& lu, Symbols b);
Symbols inverse(Algebra& algebra, const Factors& lu);

/// A determinant is `mantissa` over 2 to the `shift`. Unless it is 0, the mantissa is near 1.
struct Determinant {
  Symbol mantissa;
  Real shift = zero;

  Determinant(Algebra& algebra, const Factors& lu);
  [[nodiscard]] Symbol get(Algebra& algebra, math::Formula formula) const;
};

}  // namespace shoal::cpu
