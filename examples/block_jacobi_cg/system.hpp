// A sparse symmetric matrix on the host.
#pragma once

#include <shoal/index.hpp>

#include <cstdint>
#include <span>
#include <vector>

#include "matrix_market.hpp"

namespace block_jacobi {

using shoal::Index;

inline constexpr Index largest_block = 32;
inline constexpr double tolerance = 1e-8;

/// Compressed rows, with both triangles.
struct Csr {
  std::vector<std::int32_t> starts;
  std::vector<std::int32_t> columns;
  std::vector<double> values;

  /// Throws unless the matrix is square and symmetric, with a positive diagonal.
  explicit Csr(const matrix_market::SparseMatrix& matrix);

  [[nodiscard]] Index order() const { return std::ssize(starts) - 1; }
  [[nodiscard]] double at(Index row, Index col) const;
  [[nodiscard]] std::vector<double> times(std::span<const double> x) const;
  /// Some of its rows, with all of their columns.
  [[nodiscard]] Csr rows(Index first, Index last) const;

 private:
  Csr() = default;
};

/// A times a fixed random vector. Throws if A is singular at a glance.
std::vector<double> right_side(const Csr& a);

/// Diffusion on a grid, a thousand times stronger along its lines, which are cut into uneven
/// pieces.
matrix_market::SparseMatrix model_problem();

/// Where the diagonal blocks start, and then the order. Each has up to `largest` rows, and ends
/// where the rows are coupled least.
std::vector<Index> cut_into_blocks(const Csr& a, Index largest);

/// |b - A x| / |b|.
double relative_residual(const Csr& a, std::span<const double> x, std::span<const double> b);

}  // namespace block_jacobi
