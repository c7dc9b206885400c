#pragma once

#include "ops/blas/lower_level3.hpp"
#include "ops/lowering/operand.hpp"

#include <shoal/arguments.hpp>

#include <utility>

// Turns one checked item of any routine into a left-side operation on lower triangles, with an
// output that is not conjugated. It is all done by changing strides.
namespace shoal::ops {

/// One item as the caller gave it. A routine without a B has its A there, or its output if it
/// works in place.
struct GivenItem {
  View a;
  View b;
  View c;
  Side side = Side::left;
  Uplo uplo = Uplo::lower;
  Diag diag = Diag::non_unit;
};

/// Its bindings are C, A and B.
using Canonical = LoweredItem<Shape, 3>;

/// Walks a dimension from its far end, and returns the distance to there.
inline Index reverse(Index& stride, Index size) {
  return (size - 1) * std::exchange(stride, -stride);
}

inline Canonical canonical(const Level3Routine& routine, GivenItem item, bool complex) {
  using Kind = Level3Routine::Kind;
  auto& [a, b, c, side, uplo, diag] = item;
  const bool hermitian = complex && routine.hermitian;
  const Structure symmetry = hermitian ? Structure::hermitian : Structure::symmetric;
  bool upper = uplo == Uplo::upper;
  Canonical result;
  Shape& shape = result.shape;

  if (side == Side::right) {  // (B A)^T = A^T B^T
    a = transpose(a);
    b = transpose(b);
    c = transpose(c);
    upper = !upper;
    shape.right_side = true;
  }
  // A symmetric matrix is its own transpose, whose lower triangle is the upper one.
  if (routine.kind == Kind::symmetric_input) {
    shape.a_structure = symmetry;
    a = upper ? transpose(a, hermitian) : a;
  } else if (routine.kind == Kind::rank_update) {
    shape.c_structure = symmetry;
    b = transpose(b, hermitian);
    c = upper ? transpose(c, hermitian) : c;
  }

  shape.m = c.rows;
  shape.n = c.cols;
  result.kept = shape.m > 0 && shape.n > 0;
  if (!result.kept) {
    return result;
  }
  // Storing conjugates is the same as conjugating all that goes in.
  shape.conjugate_scalars = complex && c.conjugate;
  shape.c = layout_of(c, false);
  result.used = a.cols > 0 ? 3 : 1;
  if (a.cols > 0) {
    shape.inputs = {a.cols, layout_of(a, complex && a.conjugate != c.conjugate),
                    layout_of(b, complex && b.conjugate != c.conjugate)};
  }

  if (routine.kind == Kind::triangular) {
    shape.a_structure = diag == Diag::unit ? Structure::unit_triangular : Structure::triangular;
    if (upper) {  // read from its last row and column, an upper triangle is a lower one
      math::Layout& triangle = shape.inputs.a;
      result.offsets[1] =
          reverse(triangle.row_stride, shape.m) + reverse(triangle.col_stride, shape.m);
      result.offsets[0] = result.offsets[2] = reverse(shape.c.row_stride, shape.m);
    }
    shape.inputs.b = shape.c;
  }
  return result;
}

}  // namespace shoal::ops
