// The register tile behind trsm and trmm for an X that lies in rows, and the reciprocals that trsm
// multiplies by.

#if defined(SHOAL_CPU_TRIANGULAR_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_CPU_TRIANGULAR_INL
#undef SHOAL_CPU_TRIANGULAR_INL
#else
#define SHOAL_CPU_TRIANGULAR_INL
#endif

#include "cpu/simd/vector-inl.hpp"

#include <limits>

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {

/// `Rows` x `Vectors` of X. Vectors run along the rows of X, so every slot is a right-hand side of
/// its own and elements of L are broadcast. The triangle is followed exactly: no slot is wasted on
/// it, and no padding zero can meet an infinity.
template <class T, bool Solve, int Width, int Vectors, int Rows>
class TriangularTile {
  using Vec = Vector<T, Width>;
  using V = typename Vec::V;
  using Row = V[Vectors];
  using Tile = Row[Rows];

 public:
  static void run(const Triangular<T>& op, const TileColumn& column, const T* reciprocals) {
    const Strip<T, Width, Vectors> strip(column.cols);
    for (Index r = 0; r < op.count; ++r) {
      const Item item{op.l.item(r),   op.l.row_stride,           op.l.col_stride,
                      op.l.conjugate, op.x.item(r) + column.col, op.x.row_stride,
                      strip};
      for (Index tile = 0; tile < column.tiles; ++tile) {
        // Each works in place: solving needs the rows above done, multiplying needs them untouched.
        if constexpr (Solve) {
          const Index top = column.row + tile * Rows;
          solve(item, top, op.alpha[r], op.unit ? nullptr : reciprocals + r * op.m + top);
        } else {
          multiply(item, column.row + (column.tiles - 1 - tile) * Rows, op.alpha[r], op.unit);
        }
      }
    }
  }

 private:
  struct Item {
    const T* l;
    Index l_rows;
    Index l_cols;
    bool conjugate;
    T* x;
    Index x_rows;
    Strip<T, Width, Vectors> strip;
  };

  static HWY_INLINE void load(const Item& item, const T* x, Row& row) {
    SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) {
      row[v] = item.strip.load(x + item.strip.start(v));
    }
  }

  static HWY_INLINE void store(const Item& item, T* x, const Tile& tile) {
    SHOAL_UNROLL for (int i = 0; i < Rows; ++i, step(x, item.x_rows)) {
      SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) {
        item.strip.store(tile[i][v], x + item.strip.start(v));
      }
    }
  }

  // Adds l[i] * row to the tile's rows from `first` on, or subtracts it to solve.
  static HWY_INLINE void update(const Item& item, const T* l, const Row& row, int first,
                                Tile& tile) {
    Row turned;  // times i, or -i for a conjugated L
    if constexpr (Vec::complex) {
      SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) {
        turned[v] = hn::Xor(Vec::swap_parts(row[v]), Vec::signs(!item.conjugate, item.conjugate));
      }
    }
    SHOAL_UNROLL for (int i = 0; i < Rows; ++i) {
      if (i < first) {
        continue;
      }
      SHOAL_UNROLL for (int part = 0; part < (Vec::complex ? 2 : 1); ++part) {
        const V multiplier = Vec::splat_part(l + i * item.l_rows, part);
        SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) {
          const V x = part == 0 ? row[v] : turned[v];
          tile[i][v] = Solve ? hn::NegMulAdd(x, multiplier, tile[i][v])
                             : hn::MulAdd(x, multiplier, tile[i][v]);
        }
      }
    }
  }

  // Takes in the rows of X above the tile, and returns the tile's corner of L's diagonal.
  static HWY_INLINE const T* update_from_above(const Item& item, Index top, Tile& tile) {
    const T* l = item.l + top * item.l_rows;
    const T* x = item.x;
    for (; top > 0; --top, step(l, item.l_cols), step(x, item.x_rows)) {
      Row row;
      load(item, x, row);
      update(item, l, row, 0, tile);
    }
    return l;
  }

  static HWY_INLINE void solve(const Item& item, Index top, T alpha, const T* reciprocals) {
    T* const corner = item.x + top * item.x_rows;
    Tile tile;
    const T* x = corner;
    SHOAL_UNROLL for (int i = 0; i < Rows; ++i, step(x, item.x_rows)) { load(item, x, tile[i]); }
    scale_tile<Vec>(tile, alpha);
    const T* l = update_from_above(item, top, tile);
    SHOAL_UNROLL for (int i = 0; i < Rows; ++i, step(l, item.l_cols)) {
      if (reciprocals != nullptr) {
        SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) {
          tile[i][v] = Vec::scaled(tile[i][v], reciprocals[i]);
        }
      }
      update(item, l, tile[i], i + 1, tile);
    }
    store(item, corner, tile);
  }

  // Each sum runs from the diagonal to the first column, as in `TriangularColumns`.
  static HWY_INLINE void multiply(const Item& item, Index top, T alpha, bool unit) {
    T* const corner = item.x + top * item.x_rows;
    Tile tile;
    const T* l = item.l + top * item.l_rows + (top + Rows) * item.l_cols;
    const T* x = corner + Rows * item.x_rows;
    SHOAL_UNROLL for (int i = Rows - 1; i >= 0; --i) {
      step(l, -item.l_cols);
      step(x, -item.x_rows);
      load(item, x, tile[i]);
      update(item, l, tile[i], i + 1, tile);
      if (!unit) {
        const T diagonal = math::conjugate_if(item.conjugate, l[i * item.l_rows]);
        SHOAL_UNROLL for (V& vector : tile[i]) { vector = Vec::scaled(vector, diagonal); }
      }
    }
    for (; top > 0; --top) {
      step(l, -item.l_cols);
      step(x, -item.x_rows);
      Row row;
      load(item, x, row);
      update(item, l, row, 0, tile);
    }
    scale_tile<Vec>(tile, alpha);
    store(item, corner, tile);
  }
};

template <class T>
bool invert_diagonals(const Triangular<T>& op, T* values) {
  using Vec = Vector<T>;
  using Limits = std::numeric_limits<typename Vec::Real>;
  const typename Vec::Tag tag;
  const Index m = op.m;
  const Index count = op.count * m;
  const Index stride = op.l.row_stride + op.l.col_stride;
  T* next = values;
  for (Index r = 0; r < op.count; ++r) {
    const T* diagonal = op.l.item(r);
    T* const end = next + m;
    for (; end - next >= 4; next += 4, step(diagonal, 4 * stride)) {
      SHOAL_UNROLL for (int i = 0; i < 4; ++i) {
        Vector<T, 1>::store(Vector<T, 1>::load(diagonal + i * stride), next + i);
      }
    }
    for (; next < end; ++next, step(diagonal, stride)) {
      *next = *diagonal;
    }
  }
  Vec::store(Vec::splat(1), next);

  bool all_safe = true;
  for (Index i = 0; i < count; i += Vec::width) {
    const auto value = Vec::load(values + i);
    auto numerator = Vec::splat(1);
    auto denominator = value;
    if constexpr (Vec::complex) {  // conj(z) / |z|^2
      const auto squares = hn::Mul(value, value);
      numerator = hn::Xor(value, Vec::signs(false, !op.l.conjugate));
      denominator = hn::Add(squares, Vec::swap_parts(squares));
    }
    const auto size = hn::Abs(denominator);
    const auto safe = hn::And(hn::Ge(size, Vec::splat(Limits::min())),
                              hn::Le(size, Vec::splat(1 / Limits::min())));
    all_safe &= hn::AllTrue(tag, safe);
    Vec::store(
        hn::IfThenElse(safe, hn::Div(numerator, denominator), Vec::splat(Limits::quiet_NaN())),
        values + i);
  }
  return all_safe;
}

}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
