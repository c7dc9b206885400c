// The register tile behind gemm, symm, hemm and the rank updates.

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {

/// `Vectors` x `Cols` of C. Columns of A are loaded as vectors and elements of B are broadcast, so
/// B may have any strides. A complex B counts as two real ones, whose sums meet only at the end;
/// that is also where conjugation happens, at no cost to the inner loop.
template <class T, int Width, int Vectors, int Cols>
class MultiplyTile {
  using Vec = Vector<T, Width>;
  using V = typename Vec::V;
  static constexpr int parts = Vec::complex ? 2 : 1;
  using Sums = V[parts][Cols][Vectors];

 public:
  static void run(const Multiply<T>& op, const TileRow& row) {
    const Index last = row.rows - Width;
    const Index a_offset = op.a.offset + row.row;
    for (Index r = 0; r < op.count; ++r) {
      for (Index tile = 0; tile < row.tiles; ++tile) {
        const Index col = row.col + tile * Cols;
        Sums sums;
        clear(sums);
        Index product = op.starts[r];
        do {
          accumulate(op, op.a.items[product] + a_offset, op.b.item(product) + col * op.b.col_stride,
                     last, sums);
        } while (++product < op.starts[r + 1]);
        if constexpr (Vec::complex) {
          combine_parts(op.a.conjugate, op.b.conjugate, sums);
        }
        store(sums[0], op.alpha[r], op.beta[r], op.c.item(r) + row.row + col * op.c.col_stride,
              op.c.col_stride, last);
      }
    }
  }

 private:
  static HWY_INLINE void clear(Sums& sums) {
    SHOAL_UNROLL for (int j = 0; j < Cols; ++j) {
      SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) {
        sums[0][j][v] = Vec::zero();
        sums[parts - 1][j][v] = Vec::zero();
      }
    }
  }

  static HWY_INLINE void accumulate(const Multiply<T>& op, const T* a, const T* b, Index last,
                                    Sums& sums) {
    const Index a_step = op.a.col_stride;
    const Index b_step = op.b.row_stride;
    const Index b_cols = op.b.col_stride;
    for (Index left = op.k;; a += a_step, b += b_step) {
      V column[Vectors];
      SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) {
        column[v] = Vec::load(a + vector_start<Vec, Vectors>(v, last));
      }
      SHOAL_UNROLL for (int j = 0; j < Cols; ++j) {
        SHOAL_UNROLL for (int part = 0; part < parts; ++part) {
          const V factor = Vec::splat_part(b + j * b_cols, part);
          SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) {
            sums[part][j][v] = hn::MulAdd(column[v], factor, sums[part][j][v]);
          }
        }
      }
      if (--left == 0) {
        break;
      }
    }
  }

  static HWY_INLINE void combine_parts(bool conjugate_a, bool conjugate_b, Sums& sums) {
    const V by_real = Vec::signs(false, conjugate_a);
    const V by_imaginary = Vec::signs(conjugate_a == conjugate_b, conjugate_b);
    SHOAL_UNROLL for (int j = 0; j < Cols; ++j) {
      SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) {
        sums[0][j][v] = hn::Add(hn::Xor(sums[0][j][v], by_real),
                                hn::Xor(Vec::swap_parts(sums[1][j][v]), by_imaginary));
      }
    }
  }

  // All of C is loaded before any is stored, because the last vector may overlap its neighbour.
  static HWY_INLINE void store(V (&tile)[Cols][Vectors], T alpha, T beta, T* c, Index c_cols,
                               Index last) {
    if (alpha != T{1}) {
      SHOAL_UNROLL for (int j = 0; j < Cols; ++j) {
        SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) {
          tile[j][v] = Vec::scaled(tile[j][v], alpha);
        }
      }
    }
    if (beta != T{0}) {
      SHOAL_UNROLL for (int j = 0; j < Cols; ++j) {
        SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) {
          const V old = Vec::load(c + j * c_cols + vector_start<Vec, Vectors>(v, last));
          tile[j][v] = Vec::add_scaled(tile[j][v], old, beta);
        }
      }
    }
    SHOAL_UNROLL for (int j = 0; j < Cols; ++j) {
      SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) {
        Vec::store(tile[j][v], c + j * c_cols + vector_start<Vec, Vectors>(v, last));
      }
    }
  }
};

}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
