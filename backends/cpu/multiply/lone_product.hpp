#pragma once

#include "cpu/multiply/driver.hpp"
#include "support/host/platform.hpp"

#include <array>

// The shortest way from an immediate queue to the register tiles.
namespace shoal::cpu {

/// A and C have a row stride of 1.
template <class T>
[[gnu::noinline]] void multiply_in_tiles(const detail::LoneProduct& product,
                                         const KernelSet<T>& kernels) {
  const auto& [a, b, c, alpha, beta, type] = product;
  const auto pointer = [](const detail::View& view) {
    return static_cast<T*>(const_cast<void*>(view.data));
  };
  const std::array items{pointer(a), pointer(b), pointer(c)};
  const auto views = [&](int i, const detail::View& view) {
    return Views<T>{&items[i], 0, view.row_stride, view.col_stride,
                    detail::is_complex<T> && view.conjugate};
  };
  multiply_tiles(kernels, {c.rows,
                           c.cols,
                           a.cols,
                           views(0, a),
                           views(1, b),
                           views(2, c),
                           {static_cast<const T*>(alpha)},
                           {static_cast<const T*>(beta)}});
}

template <class T>
[[gnu::always_inline]] inline bool multiply_by_columns(const detail::LoneProduct& product,
                                                       const KernelSet<T>& kernels) {
  const platform::StandardFloatMode float_mode;
  // One row of C may be a batch of dot products, with other bits.
  if (product.a.row_stride != 1 || (product.c.rows == 1 && product.c.cols > 1) ||
      *static_cast<const T*>(product.alpha) == T{0}) {
    return false;
  }
  const Index m = product.c.rows;
  const Index n = product.c.cols;
  if (m <= lone_tile_size && n <= lone_tile_size && kernels.lone[m - 1][n - 1] != nullptr) {
    kernels.lone[m - 1][n - 1](product);
  } else {
    multiply_in_tiles(product, kernels);
  }
  return true;
}

/// As C^T = B^T A^T.
template <class T>
[[gnu::noinline]] bool multiply_by_rows(const detail::LoneProduct& product,
                                        const KernelSet<T>& kernels) {
  const auto turned = [](const detail::View& view) { return detail::flipped(view, true, false); };
  return multiply_by_columns({turned(product.b), turned(product.a), turned(product.c),
                              product.alpha, product.beta, product.type},
                             kernels);
}

/// As `HostDevice::multiply_at_once`, and with the bits that `compute` would give.
template <class T>
bool multiply_at_once(const detail::LoneProduct& product, const KernelSet<T>& kernels) {
  return product.c.row_stride == 1 ? multiply_by_columns(product, kernels)
                                   : multiply_by_rows(product, kernels);
}

}  // namespace shoal::cpu
