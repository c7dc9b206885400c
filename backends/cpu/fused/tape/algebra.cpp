#include "cpu/fused/tape/algebra.hpp"

#include "support/math/numerics.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace shoal::cpu {
namespace {

template <class R>
RealLimits limits_of() {
  using Limits = std::numeric_limits<R>;
  return {Limits::epsilon(), Limits::min(), Limits::max(), Limits::digits - 1,
          Limits::max_exponent - 1};
}

/// The rows of A or the columns of B, as real numbers along the depth of their product.
using Lines = std::vector<std::vector<Real>>;

// Lines that have their zeros in the same places come together, and so fill tiles.
std::vector<std::size_t> sorted_by_zeros(const Lines& lines) {
  std::vector<std::size_t> order(lines.size());
  std::iota(order.begin(), order.end(), 0);
  const auto is_zero = [](Real number) { return number == zero; };
  std::ranges::stable_sort(order, [&](std::size_t x, std::size_t y) {
    return std::ranges::lexicographical_compare(lines[x], lines[y], {}, is_zero, is_zero);
  });
  return order;
}

/// One tile of a real product. Each stretch of the depth over which the same of its rows and
/// columns are not zero becomes one instruction.
struct TileWriter {
  Formulas& formulas;
  const Lines& left;
  const Lines& right;
  std::vector<Real>& sums;  // column after column
  bool subtracts;

  std::vector<std::size_t> rows = {};
  std::vector<std::size_t> cols = {};
  std::vector<Real> factors = {};

  void write(std::span<const std::size_t> all_rows, std::span<const std::size_t> all_cols) {
    std::vector<std::size_t> next_rows;
    std::vector<std::size_t> next_cols;
    for (std::size_t k = 0; k < left.front().size(); ++k) {
      next_rows.clear();
      next_cols.clear();
      std::ranges::copy_if(all_rows, std::back_inserter(next_rows),
                           [&](std::size_t i) { return left[i][k] != zero; });
      std::ranges::copy_if(all_cols, std::back_inserter(next_cols),
                           [&](std::size_t j) { return right[j][k] != zero; });
      if (next_rows.empty() || next_cols.empty()) {
        continue;
      }
      if (next_rows != rows || next_cols != cols) {
        flush();
        rows = next_rows;
        cols = next_cols;
      }
      std::ranges::for_each(rows, [&](std::size_t i) { factors.push_back(left[i][k]); });
      std::ranges::for_each(cols, [&](std::size_t j) { factors.push_back(right[j][k]); });
    }
    flush();
  }

  void flush() {
    if (factors.empty()) {
      return;
    }
    const auto sum = [&](std::size_t e) -> Real& {
      return sums[rows[e % rows.size()] + cols[e / rows.size()] * left.size()];
    };
    std::array<Real, std::size_t{max_tile_side} * max_tile_side> room{};
    const std::span own(room.data(), rows.size() * cols.size());
    for (std::size_t e = 0; e < own.size(); ++e) {
      own[e] = sum(e);
    }
    formulas.add_tile(static_cast<int>(rows.size()), static_cast<int>(cols.size()), subtracts,
                      factors, own);
    for (std::size_t e = 0; e < own.size(); ++e) {
      sum(e) = own[e];
    }
    factors.clear();
  }
};

}  // namespace

Algebra::Algebra(math::ElementType type, const LaneKernels& kernels)
    : limits(math::is_double(type) ? limits_of<double>() : limits_of<float>()),
      complex(math::is_complex(type)),
      tile_rows(kernels.tile_rows),
      tile_cols(kernels.tile_cols) {}

Symbol Algebra::multiply_add(Symbol a, Symbol b, Symbol c, bool subtracts) {
  const Real re = multiply_add(a.re, b.re, c.re, subtracts);
  const Real im = multiply_add(a.re, b.im, c.im, subtracts);
  return {multiply_add(a.im, b.im, re, !subtracts), multiply_add(a.im, b.re, im, subtracts)};
}

// The bits of the exponent, turned over, are the exponent of the scale.
Normalised Algebra::normalised(Symbol a) {
  const Real larger = a.is_real() ? a.re : max(abs(a.re), abs(a.im));
  const Real turned =
      emit(Code::and_not, larger, constant(std::numeric_limits<double>::infinity()));
  const Real scale =
      max(min(turned, constant(2 / limits.least_normal)), constant(limits.least_normal));
  return {scaled(a, scale), scale};
}

Divisor Algebra::divisor(Symbol a) {
  const auto [safe, scale] = normalised(a);
  const Real quarter = multiply(scale, constant(0.25));
  if (a.is_real()) {
    return {a, {emit(Code::divide, constant(4), safe.re)}, quarter, {safe, scale}};
  }
  const Real square = multiply_add(safe.re, safe.re, multiply(safe.im, safe.im));
  return {
      a, scaled(conjugate(safe), emit(Code::divide, constant(4), square)), quarter, {safe, scale}};
}

Symbol Algebra::divided(Symbol a, const Divisor& by, Index uses) {
  return by.scale != one && by.number.is_real() && uses * (complex ? 2 : 1) <= 2
             ? Symbol{divide(a.re, by.number.re), divide(a.im, by.number.re)}
             : multiply(scaled(a, by.scale), by.reciprocal);
}

// One chain of additions would wait for each.
Real Algebra::sum(std::span<const Real> terms) {
  std::array<Real, 4> chains{};
  for (std::size_t i = 0; i < terms.size(); ++i) {
    Real& chain = chains[terms.size() > 8 ? i % chains.size() : 0];
    chain = add(chain, terms[i]);
  }
  return add(add(chains[0], chains[1]), add(chains[2], chains[3]));
}

Real Algebra::norm(const Symbols& a) {
  std::vector<Real> terms;
  for (const Symbol& element : a.elements) {
    terms.insert(terms.end(), {abs(element.re), abs(element.im)});
  }
  std::erase(terms, zero);
  const Real total = sum(terms);
  // The sum of the sizes tells if the squares would leave the range.
  const auto by_range = [&]<class R>(math::Squares<R> ends, bool back) {
    const Real up = constant(back ? ends.down : ends.up);
    const Real down = constant(back ? ends.up : ends.down);
    return select(less(constant(ends.most), total), down,
                  select(less(total, constant(ends.least * 0x1p20)), up, one));
  };
  const auto scale_for = [&](bool back) {
    return limits.is_double() ? by_range(math::Squares<double>(), back)
                              : by_range(math::Squares<float>(), back);
  };
  const Real scale = scale_for(false);
  for (Real& term : terms) {
    term = multiply(term, scale);
    term = multiply(term, term);
  }
  return multiply(emit(Code::sqrt, sum(terms)), scale_for(true));
}

// A complex product is a real one of twice the depth and twice the width.
Symbols Algebra::multiply_add(const Symbols& a, const Symbols& b, Symbols c, bool subtracts) {
  if (c.elements.empty() || a.cols == 0) {
    return c;
  }
  const Index parts = complex ? 2 : 1;
  Lines left(c.rows, std::vector<Real>(a.cols * parts));
  Lines right(c.cols * parts, std::vector<Real>(a.cols * parts));
  std::vector<Real> sums(c.rows * c.cols * parts);
  const auto each_part = [&](Index rows, Index cols, const auto& visit) {
    for (Index e = 0; e < rows * cols * parts; ++e) {
      visit(e % rows, e / rows / parts, e / rows % parts);
    }
  };
  const auto part_of = [](auto& element, Index part) -> auto& {
    return part == 0 ? element.re : element.im;
  };
  each_part(a.rows, a.cols, [&](Index i, Index k, Index part) {
    left[i][k * parts + part] = part_of(a(i, k), part);
  });
  each_part(b.rows, b.cols, [&](Index k, Index j, Index part) {
    right[j * parts + part][k * parts] = part_of(b(k, j), part);
    if (complex) {
      right[j * parts + part][k * parts + 1] = part == 0 ? negate(b(k, j).im) : b(k, j).re;
    }
  });
  const auto sum_at = [&](Index i, Index j, Index part) -> Real& {
    return sums[i + (j * parts + part) * c.rows];
  };
  each_part(c.rows, c.cols,
            [&](Index i, Index j, Index part) { sum_at(i, j, part) = part_of(c(i, j), part); });

  const std::vector<std::size_t> rows = sorted_by_zeros(left);
  const std::vector<std::size_t> cols = sorted_by_zeros(right);
  const EvenSplit down(c.rows, tile_rows);
  const EvenSplit across(c.cols * parts, tile_cols);
  TileWriter writer{*this, left, right, sums, subtracts};
  for (Index j = 0; j < across.pieces; ++j) {
    for (Index i = 0; i < down.pieces; ++i) {
      writer.write(std::span(rows).subspan(down.start(i), down.length(i)),
                   std::span(cols).subspan(across.start(j), across.length(j)));
    }
  }
  each_part(c.rows, c.cols,
            [&](Index i, Index j, Index part) { part_of(c(i, j), part) = sum_at(i, j, part); });
  return c;
}

}  // namespace shoal::cpu
