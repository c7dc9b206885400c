#pragma once

#include "ops/blas/level3.hpp"

#include <algorithm>
#include <limits>
#include <optional>

// Undoes the lowering of level 3, for another library's BLAS.
namespace shoal::ops {

enum class Turn : std::uint8_t { none, transpose, adjoint };

/// A matrix as a BLAS takes it: a turn of one that is column-major.
struct Stored {
  Turn turn = Turn::none;
  int ld = 0;
};

/// The arguments for one shape.
struct ColumnMajor {
  /// Whether C lies in rows. The call is then C^T = B^T A^T, which puts a square A on the right.
  bool turned = false;
  bool upper = false;  ///< Which triangle of a square A is stored.
  int m = 0;           ///< The rows and the columns of C, as the library sees it.
  int n = 0;
  int k = 0;
  Stored a;
  Stored b;
  int ldc = 0;
  /// From the lowered element (0, 0) to the library's, in elements.
  Index a_offset = 0;
  Index c_offset = 0;
};

/// Nothing if a BLAS cannot describe the shape, or if a size is over `most_size`.
inline std::optional<ColumnMajor> column_major(Shape shape, Index most_size) {
  auto& [k, a, b] = shape.inputs;
  if (std::max({shape.m, shape.n, k}) > most_size) {
    return std::nullopt;
  }
  ColumnMajor call;
  // The lowering reads an upper triangle from its far end.
  const bool reversed = math::is_triangular(shape.a_structure) && shape.c.row_stride < 0;
  if (reversed) {
    call.a_offset = (shape.m - 1) * (a.row_stride + a.col_stride);
    call.c_offset = (shape.m - 1) * shape.c.row_stride;
    a = {-a.row_stride, -a.col_stride, a.conjugate};
    b.row_stride = shape.c.row_stride = -shape.c.row_stride;
  }
  call.turned = shape.c.row_stride != 1;
  const auto stored = [&](Layout layout, Index rows, Index cols) -> std::optional<Stored> {
    if (call.turned) {
      std::swap(layout.row_stride, layout.col_stride);
      std::swap(rows, cols);
    }
    const auto with_ld = [](Turn turn, Index ld, Index least) {
      const bool fits = ld >= least && ld <= std::numeric_limits<int>::max();
      return fits ? std::optional(Stored{turn, static_cast<int>(ld)}) : std::nullopt;
    };
    const Index col_stride = cols == 1 ? rows : layout.col_stride;
    if (const auto plain = with_ld(Turn::none, col_stride, rows);
        plain && layout.row_stride == 1 && !layout.conjugate) {
      return plain;
    }
    const Turn turn = layout.conjugate ? Turn::adjoint : Turn::transpose;
    return col_stride == 1 ? with_ld(turn, layout.row_stride, cols) : std::nullopt;
  };
  const auto in_a = stored(a, shape.m, k);
  const auto in_b = stored(b, k, shape.n);
  const auto in_c = stored(shape.c, shape.m, shape.n);
  if (!in_a || !in_b || !in_c || in_c->turn != Turn::none) {
    return std::nullopt;
  }
  call.upper = (reversed != call.turned) != (in_a->turn != Turn::none);
  call.m = static_cast<int>(call.turned ? shape.n : shape.m);
  call.n = static_cast<int>(call.turned ? shape.m : shape.n);
  call.k = static_cast<int>(k);
  call.a = *in_a;
  call.b = *in_b;
  call.ldc = in_c->ld;
  return call;
}

}  // namespace shoal::ops
