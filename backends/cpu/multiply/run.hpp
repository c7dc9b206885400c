#pragma once

#include "cpu/multiply/driver.hpp"
#include "cpu/multiply/lookahead.hpp"
#include "ops/blas/level3.hpp"

#include <algorithm>
#include <array>

namespace shoal::cpu {

/// The items of one bin that a thread computes together, and the step from there to the driver of
/// their routine.
template <class T>
class Run {
  using Structure = math::Structure;

 public:
  // Not initialised, unlike an array of std::complex.
  union ScalarArray {
    ScalarArray() {}  // NOLINT(*-member-init, *-use-equals-default)
    T values[max_run];
  };

  // NOLINTNEXTLINE(*-member-init): the arrays are filled as it grows
  Run(Driver<T> driver, ops::Level3::Action action, bool mirrored, const ops::Shape& shape)
      : c_layout(shape.c), driver_(driver), action_(action), mirrored_(mirrored), shape_(shape) {}

  std::array<T*, max_run> a;  ///< By product.
  std::array<T*, max_run> b;
  std::array<T*, max_run> c;  ///< By output.
  math::Layout c_layout;      ///< The shape's, unless `c` points into scratch.
  Lookahead* ahead = nullptr;
  Streams* streams = nullptr;

  static Views<T> views(T* const* items, const math::Layout& layout) {
    return {items, 0, layout.row_stride, layout.col_stride, layout.conjugate};
  }

  /// How many products it may hold, so that what the kernels come back to stays in the L1 cache.
  [[nodiscard]] Index length(const ops::Inputs& inputs) const {
    constexpr Index reused_bytes = Index{24} << 10;  // three quarters of the smallest L1 in use
    const bool in_place = math::is_triangular(shape_.a_structure);
    const bool full = shape_.c_structure == Structure::general;
    const Index in_a = shape_.m * inputs.k;
    const Index in_b = in_place || (!full && !mirrored_) ? 0 : inputs.k * shape_.n;
    const Index in_c = shape_.m * shape_.n;
    const bool copies_a = !in_place && (shape_.a_structure != Structure::general ||
                                        (inputs.a.row_stride != 1 && shape_.c.col_stride != 1));
    const Index reused = in_a * (copies_a ? 2 : 1) + in_b +
                         (in_place || (!full && !driver_.kernels.masks) ? in_c : 0);
    const Index all = in_a + in_b + in_c;
    const Index bytes = std::max(4 * reused, all) * Index{sizeof(T)};
    return std::clamp<Index>(ahead != nullptr ? Lookahead::run_bytes / (all * Index{sizeof(T)})
                                              : 4 * reused_bytes / bytes,
                             1, max_run);
  }

  /// Hands `use` the operation on these arrays, a `Multiply` or a `Triangular` with a count of 1.
  template <class Use>
  void describe(const ops::Inputs& inputs, const Index* starts, RunScalars<T> alpha,
                RunScalars<T> beta, const Use& use) {
    if (math::is_triangular(shape_.a_structure)) {
      Triangular<T> op{shape_.m,
                       shape_.n,
                       views(a.data(), inputs.a),
                       views(c.data(), c_layout),
                       alpha,
                       1,
                       action_ == ops::Level3::Action::solve,
                       shape_.a_structure == Structure::unit_triangular,
                       ahead};
      use(op);
    } else {
      Multiply<T> op{shape_.m,
                     shape_.n,
                     inputs.k,
                     views(a.data(), inputs.a),
                     views(b.data(), inputs.b),
                     views(c.data(), c_layout),
                     alpha,
                     beta,
                     1,
                     starts,
                     shape_.c_structure == Structure::general ? Region::full : Region::lower,
                     shape_.c_structure == Structure::hermitian,
                     ahead,
                     streams};
      use(op);
    }
  }

  /// Small items, or `part` of one large item.
  void compute(const Triangular<T>& op, const Part* part = nullptr) const {
    part != nullptr ? triangular_large(driver_, op, *part) : triangular_small(driver_, op);
  }

  void compute(const Multiply<T>& op, const Part* part = nullptr) const {
    const auto multiply = [&](const Multiply<T>& product) {
      part != nullptr ? multiply_large(driver_, product, shape_.a_structure, *part)
                      : multiply_small(driver_, product, shape_.a_structure);
    };
    if (!mirrored_) {
      multiply(op);
      return;
    }
    const bool hermitian = op.real_diagonal;
    if (part == nullptr && sums_with_mirror(op.a, op.b, hermitian,
                                            op.alpha.step == 0 && std::imag(op.alpha[0]) == 0)) {
      multiply_both_ways(op);
      return;
    }
    multiply(op);
    ScalarArray alphas;
    for (Index r = 0; r <= (op.count - 1) * op.alpha.step; ++r) {
      alphas.values[r] = math::conjugate_if(hermitian, op.alpha[r]);
    }
    multiply({op.m,
              op.n,
              op.k,
              op.b.transposed(hermitian),
              op.a.transposed(hermitian),
              op.c,
              {alphas.values, op.alpha.step},
              ones<T>,
              op.count,
              op.starts,
              op.region,
              hermitian,
              op.ahead});
  }

 private:
  [[gnu::noinline]] void multiply_both_ways(Multiply<T> op) const {
    std::array<T*, 2 * max_run> left;
    std::array<T*, 2 * max_run> right;
    for (Index r = 0; r < op.count; ++r) {
      left[2 * r] = right[2 * r + 1] = a[r];
      left[2 * r + 1] = right[2 * r] = b[r];
    }
    op.a.items = left.data();
    op.b.items = right.data();
    op.starts = products_each<2>.data();
    multiply_small(driver_, op);
  }

  Driver<T> driver_;
  ops::Level3::Action action_;
  bool mirrored_;
  const ops::Shape& shape_;
};

}  // namespace shoal::cpu
