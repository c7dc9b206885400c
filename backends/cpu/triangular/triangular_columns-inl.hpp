// The kernel behind trsm and trmm for an X that lies in columns.

#if defined(SHOAL_CPU_TRIANGULAR_COLUMNS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_CPU_TRIANGULAR_COLUMNS_INL
#undef SHOAL_CPU_TRIANGULAR_COLUMNS_INL
#else
#define SHOAL_CPU_TRIANGULAR_COLUMNS_INL
#endif

#include "cpu/simd/transpose-inl.hpp"

#include <algorithm>

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {

/// Goes down a panel of X that is `Vectors` squares wide. Each row of squares is transposed in
/// registers, so that as in `TriangularTile` every slot is a right-hand side of its own, and then
/// transposed back. The rows above it are kept in `room` in that form.
///
/// Spare slots repeat the last column. Where the rows are ragged, the top squares leave their last
/// rows as they are. Rows may run backwards in memory.
template <class T, bool Solve, int Size, int Vectors>
class TriangularColumns {
  using Vec = Vector<T, Size>;
  using V = typename Vec::V;
  using Block = Square<T, Size>;
  using Tile = V[Vectors][Size];
  using Row = V[Vectors];

 public:
  static void run(const Triangular<T>& op, Index col, Index cols, const T* reciprocals, T* room) {
    const TriangularColumns self(op, col, cols);
    Row* const above = reinterpret_cast<Row*>(room);
    for (Index r = 0; r < op.count; ++r) {
      const T* const l = op.l.item(r);
      T* const x = op.x.item(r);
      const T alpha = op.alpha[r];
      const Index top_rows = ((op.m - 1) & (Size - 1)) + 1;
      // The next squares would have to wait for a store that they overlap, so it comes last.
      const bool defers = Solve && Vectors > 1 && top_rows < Size && op.m > Size;

      for (Index top = 0, rows = top_rows; top < op.m + (defers ? 1 : 0);
           top += rows, rows = Size) {
        Tile tile;
        const bool deferred = defers && top == op.m;
        if (deferred) {
          SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) {
            SHOAL_UNROLL for (int i = 0; i < Size; ++i) { tile[v][i] = above[i][v]; }
          }
        } else {
          if (op.ahead != nullptr) [[unlikely]] {
            fetch_ahead(*op.ahead, rows * cols);
          }
          const Step at{l + top * self.l_rows_, top, rows, top + rows < op.m || defers, alpha};
          self.load(x + top * self.down_, tile);
          if constexpr (Solve) {
            self.solve(at, op.unit ? nullptr : reciprocals + r * op.m + top, above, tile);
          } else {
            self.multiply(at, op.unit, above, tile);
          }
        }
        if (top > 0 || !defers) {
          self.store(x + (deferred ? 0 : top) * self.down_, tile);
        }
      }
    }
  }

 private:
  struct Step {
    const T* l;  // the first element of the top row
    Index top;
    Index rows;
    bool more;
    T alpha;
  };

  HWY_INLINE TriangularColumns(const Triangular<T>& op, Index col, Index cols)
      : strip_(std::min<Index>(op.m, Size)),
        down_(op.x.row_stride < 0 ? -1 : 1),
        l_rows_(op.l.row_stride),
        l_cols_(op.l.col_stride),
        conjugate_(op.l.conjugate) {
    const Index lowest = down_ < 0 ? 1 - std::min<Index>(op.m, Size) : 0;
    for (int j = 0; j < Vectors * Size; ++j) {
      columns_[j] = (col + std::min<Index>(j, cols - 1)) * op.x.col_stride + lowest;
    }
  }

  HWY_INLINE void load(const T* x, Tile& tile) const {
    const Index* const columns = hidden(&columns_[0]);
    x = hidden(x);
    SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) {
      SHOAL_UNROLL for (int j = 0; j < Size; ++j) {
        tile[v][j] = strip_.load(x + columns[v * Size + j]);
      }
    }
    face(tile);
    SHOAL_UNROLL for (auto& square : tile) { Block::transpose(square); }
  }

  HWY_INLINE void store(T* x, Tile& tile) const {
    SHOAL_UNROLL for (auto& square : tile) { Block::transpose(square); }
    face(tile);
    const Index* const columns = hidden(&columns_[0]);
    x = hidden(x);
    SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) {
      SHOAL_UNROLL for (int j = 0; j < Size; ++j) {
        strip_.store(tile[v][j], x + columns[v * Size + j]);
      }
    }
  }

  HWY_INLINE void face(Tile& tile) const {
    if (Size > 1 && down_ < 0) [[unlikely]] {
      SHOAL_UNROLL for (auto& square : tile) {
        SHOAL_UNROLL for (V& column : square) { column = strip_.reversed(column); }
      }
    }
  }

  // Adds l times `row` to row i of the tile, or subtracts it to solve.
  HWY_INLINE void update(const T* l, const Row& row, int i, Tile& tile) const {
    SHOAL_UNROLL for (int part = 0; part < (Vec::complex ? 2 : 1); ++part) {
      V multiplier = Vec::splat_part(l, part);
      if constexpr (Vec::complex) {
        multiplier =
            part == 0 ? multiplier : hn::Xor(multiplier, Vec::signs(!conjugate_, conjugate_));
      }
      SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) {
        V x = row[v];
        if constexpr (Vec::complex) {
          x = part == 0 ? x : Vec::swap_parts(x);
        }
        tile[v][i] = Solve ? hn::NegMulAdd(x, multiplier, tile[v][i])
                           : hn::MulAdd(x, multiplier, tile[v][i]);
      }
    }
  }

  // The same for all rows, with a column of L. Groups of four need few address registers.
  HWY_INLINE void update_all(const T* l, const Row& kept, Tile& tile) const {
    Row row;
    SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) { row[v] = kept[v]; }
    SHOAL_UNROLL for (int i = 0; i < Size; ++i) {
      if (i > 0 && i % 4 == 0) {
        step(l, 4 * l_rows_);
      }
      update(l + i % 4 * l_rows_, row, i, tile);
    }
  }

  static HWY_INLINE void copy_row(const Tile& tile, int i, Row& row) {
    SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) { row[v] = tile[v][i]; }
  }

  // Row i of the tile takes in the tile's own row p.
  HWY_INLINE void update_within(const T* l, int p, int i, Tile& tile) const {
    Row row;
    copy_row(tile, p, row);
    update(l, row, i, tile);
  }

  static HWY_INLINE void scale_row(T multiplier, int i, Tile& tile) {
    SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) {
      tile[v][i] = Vec::scaled(tile[v][i], multiplier);
    }
  }

  static HWY_INLINE void scale(const Step& at, Tile& tile) {
    if (at.alpha != T{1}) {
      SHOAL_UNROLL for (int i = 0; i < Size; ++i) {
        if (i < at.rows) {
          scale_row(at.alpha, i, tile);
        }
      }
    }
  }

  static HWY_INLINE void keep(const Step& at, const Tile& tile, Row* above) {
    if (at.more) {
      SHOAL_UNROLL for (int i = 0; i < Size; ++i) { copy_row(tile, i, above[at.top + i]); }
    }
  }

  HWY_INLINE void solve(const Step& at, const T* reciprocals, Row* above, Tile& tile) const {
    scale(at, tile);
    const T* l = at.l;
    for (Index p = 0; p < at.top; ++p, step(l, l_cols_)) {
      update_all(l, above[p], tile);
    }
    SHOAL_UNROLL for (int i = 0; i < Size; ++i, step(l, l_rows_)) {
      if (i > 0 && i >= at.rows) {
        break;
      }
      const T* group = l;
      SHOAL_UNROLL for (int p = 0; p < i; ++p) {
        if (p > 0 && p % 4 == 0) {
          step(group, 4 * l_cols_);
        }
        update_within(group + p % 4 * l_cols_, p, i, tile);
      }
      if (reciprocals != nullptr) {
        scale_row(reciprocals[i], i, tile);
      }
    }
    keep(at, tile, above);
  }

  // Each sum runs from the diagonal to the first column, so its order is the same for every `Size`.
  HWY_INLINE void multiply(const Step& at, bool unit, Row* above, Tile& tile) const {
    keep(at, tile, above);
    const T* diagonal = at.l + at.top * l_cols_ + (at.rows - 1) * (l_rows_ + l_cols_);
    SHOAL_UNROLL for (int i = Size - 1; i >= 0; --i) {
      if (i > 0 && i >= at.rows) {
        continue;
      }
      if (!unit) {
        scale_row(math::conjugate_if(conjugate_, *diagonal), i, tile);
      }
      const T* group = diagonal;
      SHOAL_UNROLL for (int back = 1; back <= i; ++back) {
        if (back % 4 == 0) {
          step(group, -4 * l_cols_);
        }
        update_within(group - back % 4 * l_cols_, i - back, i, tile);
      }
      step(diagonal, -(l_rows_ + l_cols_));
    }
    const T* l = at.l + at.top * l_cols_;
    for (Index p = at.top; p-- > 0;) {
      step(l, -l_cols_);
      update_all(l, above[p], tile);
    }
    scale(at, tile);
  }

  Strip<T, Size, 1> strip_;
  Index down_;
  Index l_rows_;
  Index l_cols_;
  bool conjugate_;
  Index columns_[Vectors * Size];  // from a row of X to each column's vector
};

}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
