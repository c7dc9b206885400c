#include "system.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <stdexcept>

namespace block_jacobi {
namespace {

// It needs no memory, so a file that declares a huge order and lists little is refused at no cost.
void require_positive_diagonal(const matrix_market::SparseMatrix& matrix) {
  Index next = 0;
  for (const auto& [row, col, value] : matrix.entries) {
    next += row == next && col == next && value > 0 ? 1 : 0;
  }
  if (next < matrix.rows) {
    throw std::runtime_error(fmt::format(
        "the matrix is not positive definite: its diagonal is not positive in row {}", next + 1));
  }
}

}  // namespace

Csr::Csr(const matrix_market::SparseMatrix& matrix) {
  if (matrix.rows != matrix.cols || matrix.rows == 0) {
    throw std::runtime_error(fmt::format("the matrix is {}x{}, but must be square and not empty",
                                         matrix.rows, matrix.cols));
  }
  require_positive_diagonal(matrix);
  if (matrix.entries.size() > std::numeric_limits<std::int32_t>::max()) {
    throw std::runtime_error("the matrix has more entries than 32 bits can count");
  }
  starts.resize(matrix.rows + 1);
  for (const auto& [row, col, value] : matrix.entries) {
    columns.push_back(static_cast<std::int32_t>(col));
    values.push_back(value);
    starts[row + 1] = static_cast<std::int32_t>(values.size());
  }
  // A file may round the two triangles apart.
  for (const auto& [row, col, value] : matrix.entries) {
    if (std::abs(value - at(col, row)) >
        1e-10 * std::sqrt(at(row, row)) * std::sqrt(at(col, col))) {
      throw std::runtime_error(fmt::format(
          "the matrix is not symmetric positive definite: ({0}, {1}) is {2}, but ({1}, {0}) is {3}",
          row + 1, col + 1, value, at(col, row)));
    }
  }
}

double Csr::at(Index row, Index col) const {
  const auto end = columns.begin() + starts[row + 1];
  const auto found = std::lower_bound(columns.begin() + starts[row], end, col);
  return found != end && *found == col ? values[found - columns.begin()] : 0;
}

std::vector<double> Csr::times(std::span<const double> x) const {
  std::vector<double> y(order());
  for (Index row = 0; row < order(); ++row) {
    for (Index k = starts[row]; k < starts[row + 1]; ++k) {
      y[row] += values[k] * x[columns[k]];
    }
  }
  return y;
}

Csr Csr::rows(Index first, Index last) const {
  Csr part;
  std::transform(&starts[first], &starts[last] + 1, std::back_inserter(part.starts),
                 [&](std::int32_t start) { return start - starts[first]; });
  part.columns.assign(columns.begin() + starts[first], columns.begin() + starts[last]);
  part.values.assign(values.begin() + starts[first], values.begin() + starts[last]);
  return part;
}

// The solution has no pattern, so that it has a part along every eigenvector, those that would show
// A to be indefinite included.
std::vector<double> right_side(const Csr& a) {
  std::vector<double> x(a.order(), 1);
  if (std::ranges::all_of(a.times(x), [](double sum) { return sum == 0; })) {
    throw std::runtime_error("the matrix is not positive definite: each of its rows sums to 0");
  }
  std::minstd_rand random;
  std::ranges::generate(x, [&] { return 0.5 + static_cast<double>(random()) * 0x1p-31; });
  return a.times(x);
}

matrix_market::SparseMatrix model_problem() {
  constexpr Index side = 96;
  const auto conductance = [](Index low, Index high) {
    const bool cut = low % side % (7 + low / side % 23) == 0;
    return high - low == 1 && !cut ? 1000.0 : 1.0;
  };
  matrix_market::SparseMatrix matrix{side * side, side * side, {}};
  for (Index row = 0; row < matrix.rows; ++row) {
    double diagonal = 0.01 * static_cast<double>(1 + row % 5);
    std::size_t own = 0;
    for (const Index col : {row - side, row - 1, row, row + 1, row + side}) {
      if (col == row) {
        own = matrix.entries.size();
        matrix.entries.push_back({row, row, 0});
      } else if (col >= 0 && col < matrix.rows &&
                 (col / side == row / side || col % side == row % side)) {
        const double link = conductance(std::min(row, col), std::max(row, col));
        matrix.entries.push_back({row, col, -link});
        diagonal += link;
      }
    }
    matrix.entries[own].value = diagonal;
  }
  return matrix;
}

std::vector<Index> cut_into_blocks(const Csr& a, Index largest) {
  // What a cut before each row would sever, with A scaled to a unit diagonal.
  std::vector<double> severed(a.order() + 1);
  for (Index row = 0; row < a.order(); ++row) {
    for (Index k = a.starts[row]; k < a.starts[row + 1]; ++k) {
      if (const Index col = a.columns[k]; col < row && row - col < largest) {
        const double weight = a.values[k] / a.at(row, row) * a.values[k] / a.at(col, col);
        std::for_each(&severed[col + 1], &severed[row + 1], [&](double& sum) { sum += weight; });
      }
    }
  }
  std::vector<Index> cuts{0};
  while (a.order() - cuts.back() > largest) {
    Index best = cuts.back() + largest;
    for (Index cut = best - 1; cut > cuts.back() + largest / 4; --cut) {
      best = severed[cut] < severed[best] / 2 ? cut : best;
    }
    cuts.push_back(best);
  }
  cuts.push_back(a.order());
  return cuts;
}

double relative_residual(const Csr& a, std::span<const double> x, std::span<const double> b) {
  const std::vector<double> product = a.times(x);
  double rest = 0;
  double whole = 0;
  for (Index i = 0; i < a.order(); ++i) {
    rest = std::hypot(rest, b[i] - product[i]);
    whole = std::hypot(whole, b[i]);
  }
  return rest / whole;
}

}  // namespace block_jacobi
