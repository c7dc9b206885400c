// The problem on the host: a sparse lower triangle, and how well a solution fits it.
#pragma once

#include <shoal/index.hpp>

#include <span>
#include <vector>

#include "matrix_market.hpp"

namespace block_solve {

using matrix_market::Entry;
using shoal::Index;

/// A lower triangular matrix with no zero on its diagonal, stored by rows.
class Triangle {
 public:
  /// Takes the lower triangle. Throws `std::invalid_argument` if that cannot be solved with.
  explicit Triangle(const matrix_market::SparseMatrix& matrix);

  [[nodiscard]] Index order() const { return std::ssize(row_starts_) - 1; }
  [[nodiscard]] Index nonzeros() const { return std::ssize(entries_); }
  /// The nonzeros of a row from left to right, so that its diagonal is last.
  [[nodiscard]] std::span<const Entry> row(Index i) const {
    return {entries_.data() + row_starts_[i], entries_.data() + row_starts_[i + 1]};
  }

 private:
  std::vector<Entry> entries_;
  std::vector<Index> row_starts_{0};
};

/// A matrix such as a discontinuous Galerkin method gives: a square grid of elements that have 4 to
/// 24 unknowns each, coupled fully within an element and sparsely to its neighbours.
matrix_market::SparseMatrix model_problem();

/// The largest |B - L X| / (|L| |X| + |B|) over all elements, for row-major X and B. This is near
/// the rounding unit for any stable solver, however ill-conditioned or badly scaled L is.
double relative_residual(const Triangle& triangle, std::span<const double> x,
                         std::span<const double> b);

/// The most that rounding can explain of that residual.
double residual_bound(const Triangle& triangle);

}  // namespace block_solve
