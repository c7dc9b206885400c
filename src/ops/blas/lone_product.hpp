#pragma once

#include "ops/aliasing/intersection.hpp"
#include "ops/blas/level3.hpp"

#include <shoal/detail/operand.hpp>

#include <cstdint>

namespace shoal::ops {

/// Whether it is small and plainly valid, with a C that has a unit stride and is not conjugated.
/// It refuses nothing: any other product, right or wrong, is for `lower`.
inline bool is_plain(const detail::LoneProduct& product) {
  constexpr std::uint64_t most_size = 32;
  constexpr std::uint64_t most_stride = std::uint64_t{1} << 40U;
  const auto& [a, b, c, alpha, beta, type] = product;
  // Many tests share one branch, since each would cost as much as a multiply-add.
  const auto any_bits = [](auto... values) { return (static_cast<std::uint64_t>(values) | ...); };
  const auto less_one = [](Index size) { return static_cast<std::uint64_t>(size) - 1; };
  return any_bits(a.short_ld, b.short_ld, c.short_ld, c.conjugate, a.cols ^ b.rows, a.rows ^ c.rows,
                  b.cols ^ c.cols) == 0 &&
         any_bits(less_one(c.rows), less_one(c.cols), less_one(a.cols)) < most_size &&
         any_bits(a.col_stride, b.row_stride, b.col_stride, c.col_stride, a.row_stride,
                  c.row_stride) < most_stride &&
         a.data != nullptr && b.data != nullptr && c.data != nullptr &&
         ((c.row_stride == 1 && c.col_stride >= c.rows) ||
          (c.col_stride == 1 && c.row_stride >= c.cols));
}

[[gnu::noinline]] inline bool interleave(const View& x, const View& y, Index size) {
  return intersect({x, size}, {y, size}).verdict == Intersection::Verdict::apart;
}

/// Whether C is known to share no element with A or B, in a product that `is_plain`.
inline bool is_apart(const detail::LoneProduct& product) {
  const Index size = math::size_of(product.type);
  // No stride is negative, so only the view that starts first can run into the other.
  const auto is_clear = [&](const View& input) {
    const bool input_first = address_of(input.data) < address_of(product.c.data);
    const View& first = input_first ? input : product.c;
    const View& second = input_first ? product.c : input;
    const Index last = (first.rows - 1) * first.row_stride + (first.cols - 1) * first.col_stride;
    return address_of(first.data) + (last + 1) * size <= address_of(second.data) ||
           interleave(product.c, input, size);
  };
  return is_clear(product.a) && is_clear(product.b);
}

/// Lowers a product that `is_plain` and `is_apart`, which leaves nothing to check.
inline void lower_plain(const detail::LoneProduct& product, Level3& lowered) {
  const auto& [a, b, c, alpha, beta, type] = product;
  lowered.type = type;
  lowered.alpha.constant = math::load_number(alpha, type);
  lowered.beta.constant = math::load_number(beta, type);
  const bool complex = math::is_complex(type);
  auto& [shape, first, count] = lowered.only_bin;
  shape.m = c.rows;
  shape.n = c.cols;
  shape.c = layout_of(c, false);
  if (lowered.alpha.constant != 0.0) {
    shape.inputs = {a.cols, layout_of(a, complex && a.conjugate),
                    layout_of(b, complex && b.conjugate)};
  }
  lowered.a.base = displaced(a.data, 0);
  lowered.b.base = displaced(b.data, 0);
  lowered.c.base = displaced(c.data, 0);
  lowered.items = count = 1;
  lowered.is_regular = true;
}

}  // namespace shoal::ops
