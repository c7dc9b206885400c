#pragma once

#include "gpu/kernels/items.hpp"

// The products that go into one output, and its update. Both multiply kernels are made of these.
namespace shoal::gpu {

/// An operand whose rows are the output's rows or columns, and whose columns are the depth.
template <class T>
struct Panel {
  const T* data = nullptr;
  math::Layout layout;

  /// If it is symmetric or Hermitian, its upper triangle is read from the lower.
  [[nodiscard]] SHOAL_DEVICE T at(Index i, Index p, math::Structure structure) const {
    const bool hermitian = structure == math::Structure::hermitian;
    const bool mirrored = structure != math::Structure::general && i < p;
    const T value = data[offset_of(layout, mirrored ? p : i, mirrored ? i : p)];
    return hermitian && i == p ? number<T>(real_of(value))
                               : conjugate_if(layout.conjugate != (mirrored && hermitian), value);
  }
};

/// Goes through the terms alpha `left` `right`^T of an output, passing over those that add nothing.
template <class T>
class Terms {
 public:
  SHOAL_DEVICE Terms(const Arguments& args, const Unit& unit, bool wanted)
      : next_(unit.item), end_(unit.item + 1) {
    if (args.starts != no_table) {
      next_ = table<Index>(args, args.starts)[unit.item];
      end_ = table<Index>(args, args.starts)[unit.item + 1];
    }
    end_ = wanted ? end_ : next_;
    advance(args, unit.bin.shape);
    left.data += unit.bin.a_offset;  // where there are offsets, there is one product
    right.data += unit.bin.b_offset;
    any = k > 0;
  }

  SHOAL_DEVICE void advance(const Arguments& args, const Shape& shape) {
    if (args.mirrored && k > 0 &&
        next_ == end_) {  // a rank-2k update has one product, and its mirror
      const bool hermitian = shape.c_structure == math::Structure::hermitian;
      const Panel<T> first = left;
      left = right;
      right = first;
      left.layout.conjugate ^= hermitian;
      right.layout.conjugate ^= hermitian;
      alpha = conjugate_if(hermitian, alpha);
      ++next_;
      return;
    }
    for (k = 0; k == 0 && next_ < end_; ++next_) {
      Inputs inputs = shape.inputs;
      if (args.input_ids != no_table) {
        inputs = table<Inputs>(args, args.input_table)[table<Index>(args, args.input_ids)[next_]];
      }
      alpha = scalar<T>(args, args.alpha, next_, shape.conjugate_scalars);
      k = equals(alpha, 0) ? 0 : inputs.k;
      left = {address<T>(args, args.a, next_), inputs.a};
      right = {address<T>(args, args.b, next_),
               {inputs.b.col_stride, inputs.b.row_stride, inputs.b.conjugate}};
    }
  }

  Panel<T> left;
  Panel<T> right;
  T alpha{};
  Index k = 0;       ///< 0 once there are no more.
  bool any = false;  ///< Whether there was one at all.

 private:
  Index next_;
  Index end_;
};

/// C = beta C + sum, with the edge cases of the BLAS.
template <class T>
class Output {
 public:
  /// If C has `begun` to take the sum, beta is in it already.
  SHOAL_DEVICE Output(const Arguments& args, const Unit& unit, bool takes_product,
                      bool begun = false)
      : shape_(unit.bin.shape),
        data_(address<T>(args, args.c, unit.item) + unit.bin.c_offset),
        beta_(begun ? number<T>(1)
                    : scalar<T>(args, args.beta, unit.item, shape_.conjugate_scalars)),
        touched_(takes_product || !equals(beta_, 1)) {}

  /// `sum` with the old element added. All are read before any is written, so the reads overlap.
  [[nodiscard]] SHOAL_DEVICE T updated(Index i, Index j, T sum) const {
    return holds(i, j) && !equals(beta_, 0)
               ? plus(sum, scaled(beta_, data_[offset_of(shape_.c, i, j)]))
               : sum;
  }

  SHOAL_DEVICE void store(Index i, Index j, T value) const {
    if (holds(i, j)) {
      const bool real = i == j && shape_.c_structure == math::Structure::hermitian;
      data_[offset_of(shape_.c, i, j)] = real ? number<T>(real_of(value)) : value;
    }
  }

  /// Adds a block of a long sum to an element, and leaves in `block` what the next starts from.
  SHOAL_DEVICE void settle_into(Index i, Index j, T& block) const {
    T total = updated(i, j, T{});
    settle(total, block);
    store(i, j, total);
  }

 private:
  [[nodiscard]] SHOAL_DEVICE bool holds(Index i, Index j) const {
    return touched_ && i < shape_.m && j < shape_.n &&
           (i >= j || shape_.c_structure == math::Structure::general);
  }

  const Shape& shape_;
  T* data_;
  T beta_;
  bool touched_;
};

}  // namespace shoal::gpu
