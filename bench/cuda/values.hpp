// The values of a cell's tile. They are the same in every run.
#pragma once

#include <complex>
#include <random>
#include <type_traits>

#include "cuda/cell.hpp"

namespace shoal::bench {

/// A, or the matrix that is factorised, has a diagonal that outweighs the rest, so it serves as a
/// positive definite matrix or as factors, and any two right results are close. For LU its rows are
/// rotated, so that they are swapped and never tie.
template <class T>
std::vector<T> tile_values(const Cell& cell, Operand operand) {
  using Real = decltype(std::real(T{}));
  std::minstd_rand random(1 + static_cast<unsigned>(operand));
  const auto draw = [&] { return static_cast<Real>(random() % 4096) / 4096 - Real{0.5}; };
  const bool pivots = cell.routine == Routine::getrf || cell.routine == Routine::solve ||
                      cell.routine == Routine::inverse;
  const bool is_system =
      operand == Operand::a || cell.routine == Routine::potrf || cell.routine == Routine::getrf;
  std::vector<T> values;
  for (const Index n : tile_orders(cell)) {
    const Use use = use_of(cell, operand, n);
    const Index start = std::ssize(values);
    values.resize(start + use.elements());
    const Index shift = pivots ? static_cast<Index>(random()) % n : 0;
    for (Index j = 0; j < use.cols; ++j) {
      for (Index i = 0; i < use.rows; ++i) {
        T value = draw();
        if constexpr (!std::is_same_v<T, Real>) {
          value.imag(draw());
        }
        values[start + use.offset(i, j)] = i == (j + shift) % use.rows
                                               ? T{2 + draw()}
                                               : value / static_cast<Real>(is_system ? n : 1);
      }
    }
  }
  return values;
}

/// Pivots such as `getrf` could give, counted from `base`.
inline std::vector<std::int32_t> tile_pivots(const Cell& cell, int base) {
  std::minstd_rand random;
  std::vector<std::int32_t> pivots;
  for (const Index n : tile_orders(cell)) {
    for (Index k = 0; k < n; ++k) {
      pivots.push_back(
          static_cast<std::int32_t>(base + k + static_cast<Index>(random()) % (n - k)));
    }
  }
  return pivots;
}

}  // namespace shoal::bench
