#include "cpu/fused/tape/factorise.hpp"

#include "cpu/fused/tape/exponents.hpp"
#include "support/math/pivots.hpp"

#include <cmath>
#include <limits>
#include <numbers>

namespace shoal::cpu {
namespace {

void swap_if(Algebra& algebra, Real mask, Symbol& x, Symbol& y) {
  const Symbol old = x;
  x = algebra.select(mask, y, x);
  y = algebra.select(mask, old, y);
}

// The swaps of the steps [first, end), in column j.
void swap_rows(Algebra& algebra, const Symbols& swaps, Index first, Index end, Symbols& x,
               Index j) {
  for (Index k = first; k < end; ++k) {
    for (Index i = k + 1; i < x.rows; ++i) {
      swap_if(algebra, swaps(i, k).re, x(k, j), x(i, j));
    }
  }
}

Symbols reversed(const Symbols& a, bool columns_too) {
  return Symbols::of(a.rows, a.cols, [&](Index i, Index j) {
    return a(a.rows - 1 - i, columns_too ? a.cols - 1 - j : j);
  });
}

}  // namespace

// Tile by tile, left-looking: a tile of L is made in registers, from the columns before it.
Factors cholesky(Algebra& algebra, const Symbols& a, Verdict verdict) {
  const Index n = a.rows;
  Factors factors{Symbols(n, n)};
  Symbols& l = factors.matrix;
  const EvenSplit panels(n, algebra.tile_rows);
  for (Index panel = 0; panel < panels.pieces; ++panel) {
    const Index col = panels.start(panel);
    const Index width = panels.length(panel);
    const Symbols above =
        Symbols::of(col, width, [&](Index k, Index j) { return algebra.conjugate(l(col + j, k)); });
    for (Index piece = panel; piece < panels.pieces; ++piece) {
      const Index row = panels.start(piece);
      const Index height = panels.length(piece);
      Symbols tile = algebra.multiply_add(l.block(row, 0, height, col), above,
                                          a.block(row, col, height, width), true);
      for (Index j = 0; j < width; ++j) {
        if (row == col) {
          const Real square = tile(j, j).re;
          verdict(col + j, algebra.less(zero, square));
          l(col + j, col + j) = {algebra.emit(Code::sqrt, square)};
          // A root is far from both ends of the range.
          factors.diagonal.push_back(
              {l(col + j, col + j),
               {algebra.emit(Code::divide, algebra.one, l(col + j, col + j).re)},
               algebra.one});
        }
        for (Index i = row == col ? j + 1 : 0; i < height; ++i) {
          l(row + i, col + j) = algebra.divided(tile(i, j), factors.diagonal[col + j], n);
        }
        for (Index k = j + 1; k < width; ++k) {
          for (Index i = row == col ? k : 0; i < height; ++i) {
            tile(i, k) = algebra.multiply_add(
                l(row + i, col + j), algebra.conjugate(l(col + k, col + j)), tile(i, k), true);
          }
        }
      }
    }
  }
  return factors;
}

// Column by column, left-looking, so that a column stays in registers through all its swaps.
Factors lu(Algebra& algebra, Symbols a) {
  const Index n = a.rows;
  Factors factors{std::move(a), {}, Symbols(n, n)};
  Symbols& x = factors.matrix;
  for (Index j = 0; j < n; ++j) {
    swap_rows(algebra, factors.swaps, 0, j, x, j);
    for (Index k = 0; k < j; ++k) {
      for (Index i = k + 1; i < n; ++i) {
        x(i, j) = algebra.multiply_add(x(i, k), x(k, j), x(i, j), true);
      }
    }
    // Halves of the parts cannot overflow in their sum.
    const auto size_of = [&](Symbol element) {
      return algebra.size(element.is_real() ? element
                                            : algebra.scaled(element, algebra.constant(0.5)));
    };
    Real largest = size_of(x(j, j));
    for (Index i = j + 1; i < n; ++i) {
      if (const Real size = size_of(x(i, j)); size != zero) {
        factors.swaps(i, j).re = algebra.less(largest, size);
        largest = algebra.max(size, largest);
      }
    }
    swap_rows(algebra, factors.swaps, j, j + 1, x, j);
    // Under a pivot of 0 there are only zeros, which have to stay zeros for the determinant.
    const Real vanishes =
        algebra.emit(Code::equal, x(j, j).is_real() ? x(j, j).re : algebra.size(x(j, j)), zero);
    const auto cleared = [&](Real part) {
      return part == zero ? zero : algebra.emit(Code::and_not, vanishes, part);
    };
    Divisor pivot = factors.diagonal.emplace_back(algebra.divisor(x(j, j)));
    pivot.reciprocal = {cleared(pivot.reciprocal.re), cleared(pivot.reciprocal.im)};
    for (Index i = j + 1; i < n; ++i) {
      const Symbol quotient = algebra.divided(x(i, j), pivot, n - j - 1);
      x(i, j) = n - j - 1 > 2 ? quotient : Symbol{cleared(quotient.re), cleared(quotient.im)};
    }
    for (Index k = 0; k < j; ++k) {
      swap_rows(algebra, factors.swaps, j, j + 1, x, k);
    }
  }
  return factors;
}

// As `math::is_lost_pivot`.
void check_pivots(Algebra& algebra, const Factors& lu, Verdict verdict) {
  const Symbols& x = lu.matrix;
  for (Index k = 0; k < x.rows; ++k) {
    Real subtracted = zero;
    for (Index j = 0; j < k; ++j) {
      subtracted = algebra.multiply_add(algebra.size(x(k, j)), algebra.size(x(j, k)), subtracted);
    }
    const double ratio = algebra.limits.is_double() ? math::lost_pivot_ratio<double>(k)
                                                    : math::lost_pivot_ratio<float>(k);
    const Real pivot = algebra.size(x(k, k));
    // A pivot that is raised past the range is sound, even beside a sum that has overflowed.
    const Real raised = k == 0 ? pivot : algebra.multiply(pivot, algebra.constant(1 / ratio));
    verdict(k,
            algebra.emit(
                Code::not_less_equal, raised,
                k == 0 ? zero : algebra.min(algebra.constant(algebra.limits.largest), subtracted)));
  }
}

Symbols solve_triangular(Algebra& algebra, bool upper, const Symbols& a,
                         std::span<const Divisor> diagonal, Symbols b) {
  if (upper) {  // read from its last row and column, an upper triangle is a lower one
    const std::vector<Divisor> backwards(diagonal.rbegin(), diagonal.rend());
    return reversed(
        solve_triangular(algebra, false, reversed(a, true), backwards, reversed(b, false)), false);
  }
  const EvenSplit down(b.rows, algebra.tile_rows);
  const EvenSplit across(b.cols, algebra.tile_cols / (algebra.complex ? 2 : 1));
  for (Index tile_number = 0; tile_number < down.pieces * across.pieces; ++tile_number) {
    const Index row = down.start(tile_number % down.pieces);
    const Index height = down.length(tile_number % down.pieces);
    const Index col = across.start(tile_number / down.pieces);
    const Index width = across.length(tile_number / down.pieces);
    Symbols tile = algebra.multiply_add(a.block(row, 0, height, row), b.block(0, col, row, width),
                                        b.block(row, col, height, width), true);
    for (Index k = 0; k < height; ++k) {
      for (Index j = 0; j < width && !diagonal.empty(); ++j) {
        tile(k, j) = algebra.divided(tile(k, j), diagonal[row + k], b.cols);
      }
      for (Index e = (k + 1) * width; e < height * width; ++e) {
        Symbol& below = tile(e / width, e % width);
        below = algebra.multiply_add(a(row + e / width, row + k), tile(k, e % width), below, true);
      }
    }
    b.set(row, col, tile);
  }
  return b;
}

namespace {

Symbols substitute(Algebra& algebra, const Factors& lu, Symbols b) {
  return solve_triangular(algebra, true, lu.matrix, lu.diagonal,
                          solve_triangular(algebra, false, lu.matrix, {}, std::move(b)));
}

}  // namespace

Symbols solve_lu(Algebra& algebra, const Factors& lu, Symbols b) {
  for (Index j = 0; j < b.cols; ++j) {
    swap_rows(algebra, lu.swaps, 0, b.rows, b, j);
  }
  return substitute(algebra, lu, std::move(b));
}

// The swaps come last, on the columns, so that the identity keeps its zeros.
Symbols inverse(Algebra& algebra, const Factors& lu) {
  const Index n = lu.matrix.rows;
  Symbols x = substitute(algebra, lu, Symbols::of(n, n, [&](Index i, Index j) {
                           return Symbol{i == j ? algebra.one : zero};
                         }));
  for (Index row = 0; row < n; ++row) {
    for (Index k = n; k-- > 0;) {
      for (Index i = n; i-- > k + 1;) {
        swap_if(algebra, lu.swaps(i, k).re, x(row, k), x(row, i));
      }
    }
  }
  return x;
}

Determinant::Determinant(Algebra& algebra, const Factors& lu) : mantissa{algebra.one} {
  Real odd = zero;
  for (const Symbol& swap : lu.swaps.elements) {
    odd = swap.re == zero ? odd : odd == zero ? swap.re : algebra.emit(Code::bit_xor, odd, swap.re);
  }
  Index taken = 0;
  const auto take = [&](const Normalised& number) {
    shift = algebra.add(shift, exponent_of(algebra, number.scale));
    return number.mantissa;
  };
  for (const Divisor& pivot : lu.diagonal) {
    mantissa = algebra.multiply(mantissa, take(pivot.normalised));
    if (++taken % 4 == 0) {  // five subnormal pivots could underflow
      mantissa = take(algebra.normalised(mantissa));
    }
  }
  mantissa = algebra.scaled(mantissa, algebra.select(odd, algebra.constant(-1), algebra.one));
}

Symbol Determinant::get(Algebra& algebra, math::Formula formula) const {
  if (formula == math::Formula::determinant) {
    // Two powers in the normal range reach all that is left of a mantissa.
    const double most = algebra.limits.bias - 1;
    const auto bounded = [&](Real n) {
      return algebra.max(algebra.min(n, algebra.constant(most)), algebra.constant(-most));
    };
    const Real last = bounded(shift);
    const Real first = bounded(algebra.subtract(shift, last));
    return algebra.scaled(algebra.scaled(mantissa, power_of_two(algebra, first, true)),
                          power_of_two(algebra, last, true));
  }
  const Real size = mantissa.is_real() ? algebra.abs(mantissa.re) : algebra.norm(Symbols(mantissa));
  if (formula == math::Formula::log_determinant) {
    return {algebra.multiply_add(shift, algebra.constant(-std::numbers::ln2),
                                 logarithm(algebra, size))};
  }
  const Symbol sign = mantissa.is_real() ? Symbol{algebra.select(algebra.less(mantissa.re, zero),
                                                                 algebra.constant(-1), algebra.one)}
                                         : Symbol{algebra.divide(mantissa.re, size),
                                                  algebra.divide(mantissa.im, size)};
  return algebra.select(algebra.less(zero, size), sign, {size});
}

}  // namespace shoal::cpu
