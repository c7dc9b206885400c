#pragma once

#include "cpu/scratch.hpp"
#include "cpu/simd/kernel_set.hpp"
#include "ops/blas/level1.hpp"

#include <algorithm>
#include <cstdlib>

// How level 1 cuts its items: into blocks for the threads, and those into lines for the kernels.
namespace shoal::cpu {

/// Whether X lies across Y, so that only a tile of both stays in the cache.
inline bool is_crossed(const ops::PairShape& shape) {
  return shape.n > 1 && shape.y.row_stride == 1 && std::abs(shape.x.col_stride) == 1 &&
         std::abs(shape.x.row_stride) > 1;
}

/// A part of one item.
struct Block {
  ops::PairShape shape;
  void* x = nullptr;
  void* y = nullptr;
  Index position = 0;  ///< The i + j m of its first element.
};

/// The blocks of each item of one shape, column by column. An empty item is one block.
class Blocks {
 public:
  Blocks(const ops::Level1& op, const ops::PairShape& shape)
      : op_(op),
        shape_(shape),
        rows_(std::clamp<Index>(shape.m, 1,
                                is_crossed(shape) ? std::max<Index>(128, most / shape.n) : most)),
        cols_(std::clamp<Index>(shape.n, 1, most / rows_)),
        down_(shape.m > rows_ ? ceil_div(shape.m, rows_) : 1),
        count_(down_ * (shape.n > cols_ ? ceil_div(shape.n, cols_) : 1)) {}

  [[nodiscard]] Index count() const { return count_; }

  [[nodiscard]] Block at(Index item, Index index) const {
    Block block{shape_, op_.x[item], op_.y[item]};
    const Index row = index % down_ * rows_;
    const Index col = index / down_ * cols_;
    const auto moved = [&](void* data, const math::Layout& layout, Index size) {
      return displaced(data, (row * layout.row_stride + col * layout.col_stride) * size);
    };
    block.shape.m = std::min(rows_, shape_.m - row);
    block.shape.n = std::min(cols_, shape_.n - col);
    block.x = moved(block.x, shape_.x, op_.x_size());
    block.y = moved(block.y, shape_.y, op_.y_size());
    block.position = row + col * shape_.m;
    return block;
  }

 private:
  static constexpr Index most = Index{1} << 14;

  const ops::Level1& op_;
  const ops::PairShape& shape_;
  Index rows_;
  Index cols_;
  Index down_;
  Index count_;
};

/// Calls `visit(line, position)` for contiguous elements that cover a block, going through a tile
/// in scratch memory for an operand that has none. Unless the block `is_crossed` they come in
/// order.
template <class T>
class Lines {
 public:
  Lines(const ops::Level1& op, const KernelSet<T>& kernels, Scratch& scratch)
      : op_(op), kernels_(kernels), scratch_(scratch) {}

  template <class Visit>
  void for_each(const Block& block, const Visit& visit) {
    const ops::PairShape& shape = block.shape;
    if (shape.m == 0) {
      return;
    }
    T* const x = static_cast<T*>(block.x);
    T* const y = static_cast<T*>(block.y);
    const bool contiguous = shape.x.row_stride == 1 && shape.y.row_stride == 1;
    if (shape.n == 1 ? contiguous || shape.m == 1 : contiguous && shape.m >= 8) {
      for (Index j = 0; j < shape.n; ++j) {
        visit(Line<T>{x + j * shape.x.col_stride, y + j * shape.y.col_stride, shape.m,
                      shape.x.conjugate},
              block.position + j * shape.m);
      }
      return;
    }
    Scratch::Frame frame(scratch_);
    T* const x_tile = frame.take<T>(2 * tile_elements);
    T* const y_tile = x_tile + tile_elements;
    const Index height = std::min(
        shape.m, is_crossed(shape) ? std::max<Index>(32, tile_elements / shape.n) : tile_elements);
    const Index width = tile_elements / height;
    for (Index col = 0; col < shape.n; col += width) {
      for (Index row = 0; row < shape.m; row += height) {
        const Index rows = std::min(height, shape.m - row);
        const Index cols = std::min(width, shape.n - col);
        const Tile from{x, shape.x, row, col, rows, cols, x_tile};
        const Tile to{y, shape.y, row, col, rows, cols, y_tile};
        from.load(kernels_, op_.has_x());
        to.load(kernels_, op_.has_y() && op_.action != ops::Level1::Action::copy);
        visit(Line<T>{from.packed, to.packed, rows * cols, shape.x.conjugate},
              block.position + row + col * shape.m);
        from.store(kernels_, op_.writes_x());
        to.store(kernels_, op_.writes_y());
      }
    }
  }

 private:
  static constexpr Index tile_elements = 8192 / sizeof(T);

  struct Tile {
    Tile(T* data, const math::Layout& strides, Index row, Index col, Index row_count,
         Index col_count, T* room)
        : corner(data + row * strides.row_stride + col * strides.col_stride),
          packed(strides.row_stride == 1 && (col_count == 1 || strides.col_stride == row_count)
                     ? corner
                     : room),
          layout(strides),
          rows(row_count),
          cols(col_count) {}

    void load(const KernelSet<T>& kernels, bool needed) const {
      if (needed && packed != corner) {
        kernels.copy(1, rows, cols, in_place(), {&packed, 0, 1, rows});
      }
    }
    void store(const KernelSet<T>& kernels, bool needed) const {
      if (needed && packed != corner) {
        kernels.copy(1, rows, cols, {&packed, 0, 1, rows}, in_place());
      }
    }
    [[nodiscard]] Views<T> in_place() const {
      return {&corner, 0, layout.row_stride, layout.col_stride};
    }

    T* corner;
    T* packed;
    const math::Layout& layout;
    Index rows;
    Index cols;
  };

  const ops::Level1& op_;
  const KernelSet<T>& kernels_;
  Scratch& scratch_;
};

}  // namespace shoal::cpu
