// The register tile behind trsm and trmm, and the reciprocals that trsm multiplies by.

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {

/// `Rows` x `Vectors` of X. Vectors run along the rows of X, so every lane is a right-hand side of
/// its own and elements of L are broadcast. The triangle is followed exactly: no lane is wasted on
/// it, and no padding zero can meet an infinity.
template <class T, bool Solve, int Vectors, int Rows>
class TriangularTile {
  using Vec = Vector<T>;
  using V = typename Vec::V;
  using Row = V[Vectors];
  using Tile = Row[Rows];

 public:
  static void run(const Triangular<T>& op, const TileColumn& column, const T* reciprocals) {
    const Index last = column.cols - Vec::width;
    for (Index r = 0; r < op.count; ++r) {
      const Item item{op.l.item(r),
                      op.l.row_stride,
                      op.l.col_stride,
                      op.l.conjugate,
                      op.x.item(r) + column.col,
                      op.x.row_stride,
                      last};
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
    Index last;
  };

  static HWY_INLINE void load(const Item& item, Index i, Row& row) {
    SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) {
      row[v] = Vec::load(item.x + i * item.x_rows + vector_start<Vec, Vectors>(v, item.last));
    }
  }

  static HWY_INLINE void store(const Item& item, Index top, const Tile& tile) {
    SHOAL_UNROLL for (int i = 0; i < Rows; ++i) {
      SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) {
        Vec::store(tile[i][v],
                   item.x + (top + i) * item.x_rows + vector_start<Vec, Vectors>(v, item.last));
      }
    }
  }

  static HWY_INLINE void scale(Tile& tile, T alpha) {
    if (alpha != T{1}) {
      SHOAL_UNROLL for (int i = 0; i < Rows; ++i) {
        SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) {
          tile[i][v] = Vec::scaled(tile[i][v], alpha);
        }
      }
    }
  }

  static HWY_INLINE V step(V x, V factor, V sum) {
    return Solve ? hn::NegMulAdd(x, factor, sum) : hn::MulAdd(x, factor, sum);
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
        const V factor = Vec::splat_part(l + i * item.l_rows, part);
        SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) {
          tile[i][v] = step(part == 0 ? row[v] : turned[v], factor, tile[i][v]);
        }
      }
    }
  }

  // Takes in the rows of X above the tile, and returns the tile's corner of L's diagonal.
  static HWY_INLINE const T* update_from_above(const Item& item, Index top, Tile& tile) {
    const T* l = item.l + top * item.l_rows;
    for (Index p = 0; p < top; ++p, l += item.l_cols) {
      Row row;
      load(item, p, row);
      update(item, l, row, 0, tile);
    }
    return l;
  }

  static HWY_INLINE void solve(const Item& item, Index top, T alpha, const T* reciprocals) {
    Tile tile;
    SHOAL_UNROLL for (int i = 0; i < Rows; ++i) { load(item, top + i, tile[i]); }
    scale(tile, alpha);
    const T* l = update_from_above(item, top, tile);
    SHOAL_UNROLL for (int i = 0; i < Rows; ++i) {
      if (reciprocals != nullptr) {
        SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) {
          tile[i][v] = Vec::scaled(tile[i][v], reciprocals[i]);
        }
      }
      update(item, l + i * item.l_cols, tile[i], i + 1, tile);
    }
    store(item, top, tile);
  }

  static HWY_INLINE void multiply(const Item& item, Index top, T alpha, bool unit) {
    Tile tile;
    SHOAL_UNROLL for (int i = 0; i < Rows; ++i) {
      SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) { tile[i][v] = Vec::zero(); }
    }
    const T* l = update_from_above(item, top, tile);
    SHOAL_UNROLL for (int i = 0; i < Rows; ++i) {
      Row row;
      load(item, top + i, row);
      const T* column = l + i * item.l_cols;
      const T diagonal =
          unit ? T{1} : backend::conjugate_if(item.conjugate, column[i * item.l_rows]);
      SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) {
        tile[i][v] = Vec::add_scaled(tile[i][v], row[v], diagonal);
      }
      update(item, column, row, i + 1, tile);
    }
    scale(tile, alpha);
    store(item, top, tile);
  }
};

template <class T>
bool invert(T* values, Index count) {
  using Vec = Vector<T>;
  using Limits = std::numeric_limits<typename Vec::Real>;
  const typename Vec::Tag tag;
  bool all_safe = true;
  for (Index i = 0; i < count; i += Vec::width) {
    const auto value = Vec::load(values + i);
    auto numerator = Vec::splat(1);
    auto denominator = value;
    if constexpr (Vec::complex) {  // conj(z) / |z|^2
      const auto squares = hn::Mul(value, value);
      numerator = hn::Xor(value, Vec::signs(false, true));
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
