#include "triangle.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <random>
#include <stdexcept>
#include <string>

namespace block_solve {
namespace {

[[noreturn]] void refuse_diagonal(Index row, const std::string& fault) {
  throw std::invalid_argument("the diagonal entry of row " + std::to_string(row + 1) + " is " +
                              fault + ", so the lower triangle is singular");
}

}  // namespace

Triangle::Triangle(const matrix_market::SparseMatrix& matrix) {
  if (matrix.rows != matrix.cols || matrix.rows == 0) {
    throw std::invalid_argument("the matrix is " + std::to_string(matrix.rows) + " x " +
                                std::to_string(matrix.cols) +
                                ", but it must be square and not empty");
  }
  // A row ends at its diagonal. The first row without one stops the walk, so nothing is ever
  // allocated for an order that the file merely declares.
  for (const Entry& entry : matrix.entries) {
    if (entry.row > order()) {
      break;
    }
    if (entry.col <= entry.row && entry.value != 0) {
      entries_.push_back(entry);
    }
    if (entry.col == entry.row) {
      if (entry.value == 0) {
        refuse_diagonal(entry.row, "zero");
      }
      row_starts_.push_back(nonzeros());
    }
  }
  if (order() < matrix.rows) {
    refuse_diagonal(order(), "missing");
  }
}

matrix_market::SparseMatrix model_problem() {
  constexpr Index side = 32;
  std::mt19937 random;
  const auto coupling = [&random] { return -static_cast<double>(1 + random() % 1000) / 1000; };

  std::vector<Index> starts{0};
  while (std::ssize(starts) <= side * side) {
    starts.push_back(starts.back() + 4 + static_cast<Index>(random() % 21));
  }

  matrix_market::SparseMatrix matrix{starts.back(), starts.back(), {}};
  for (Index element = 0; element < side * side; ++element) {
    for (Index row = starts[element]; row < starts[element + 1]; ++row) {
      double diagonal = 1;
      const auto couple = [&](Index first, Index last, Index step) {
        for (Index col = first; col < last; col += step) {
          matrix.entries.push_back({row, col, coupling()});
          diagonal -= matrix.entries.back().value;
        }
      };
      if (element >= side) {
        couple(starts[element - side] + row % 3, starts[element - side + 1], 3);
      }
      if (element % side != 0) {
        couple(starts[element - 1] + row % 3, starts[element], 3);
      }
      couple(starts[element], row, 1);
      matrix.entries.push_back({row, row, diagonal});
    }
  }
  return matrix;
}

double relative_residual(const Triangle& triangle, std::span<const double> x,
                         std::span<const double> b) {
  const Index columns = std::ssize(x) / triangle.order();
  double worst = 0;
  for (Index i = 0; i < triangle.order(); ++i) {
    for (Index k = 0; k < columns; ++k) {
      long double residual = b[i * columns + k];
      long double scale = std::abs(residual);
      for (const Entry& entry : triangle.row(i)) {
        const long double l = entry.value;
        const double unknown = x[entry.col * columns + k];
        residual -= l * unknown;
        // Below the normal range a double's error stops shrinking with its size.
        scale += std::abs(l) * std::max(std::abs(unknown), std::numeric_limits<double>::min());
      }
      const auto relative = static_cast<double>(std::abs(residual) / scale);
      if (std::isnan(relative)) {
        return relative;
      }
      worst = std::max(worst, relative);
    }
  }
  return worst;
}

double residual_bound(const Triangle& triangle) {
  std::size_t longest = 0;
  for (Index i = 0; i < triangle.order(); ++i) {
    longest = std::max(longest, triangle.row(i).size());
  }
  return 4 * static_cast<double>(longest + 1) * std::numeric_limits<double>::epsilon();
}

}  // namespace block_solve
