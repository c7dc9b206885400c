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
  using Tile = V[Cols][Vectors];
  using Sums = Tile[parts];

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
          accumulate(op.k, op.a.items[product] + a_offset, op.a.col_stride,
                     op.b.item(product) + col * op.b.col_stride, op.b.row_stride, op.b.col_stride,
                     last, sums);
        } while (++product < op.starts[r + 1]);
        if constexpr (Vec::complex) {
          combine_parts(op.a.conjugate, op.b.conjugate, sums);
        }
        scale(sums[0], op.alpha[r]);
        T* const c = op.c.item(r) + row.row + col * op.c.col_stride;
        if constexpr (has_masks) {
          if (op.region != Region::full) {
            store_triangle(sums[0], op, op.beta[r], c, row.row - col, last);
            continue;
          }
        }
        store(sums[0], op.beta[r], c, op.c.col_stride, last);
      }
    }
  }

  static void run_lone(const detail::LoneProduct& product) {
    const auto& [a, b, c, alpha, beta, type] = product;
    const Index last = c.rows - Width;
    Sums sums;
    clear(sums);
    accumulate(a.cols, static_cast<const T*>(a.data), a.col_stride, static_cast<const T*>(b.data),
               b.row_stride, b.col_stride, last, sums);
    if constexpr (Vec::complex) {
      combine_parts(a.conjugate, b.conjugate, sums);
    }
    scale(sums[0], *static_cast<const T*>(alpha));
    store(sums[0], *static_cast<const T*>(beta), static_cast<T*>(const_cast<void*>(c.data)),
          c.col_stride, last);
  }

  static void run_columns(const ColumnBatch<T>& given) {
    const ColumnBatch<T> batch = given;  // a copy that the stores cannot alias
    const Index last = batch.m - Width;
    for (Index item = batch.begin; item < batch.end; ++item) {
      Sums sums;
      clear(sums);
      accumulate(batch.k, batch.a[item], batch.a_step, batch.x[item], batch.x_step, 0, last, sums);
      if constexpr (Vec::complex) {
        combine_parts(batch.conjugate_a, batch.conjugate_x, sums);
      }
      scale(sums[0], batch.alpha);
      store(sums[0], batch.beta, batch.y[item], 0, last);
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

  static HWY_INLINE void accumulate(Index k, const T* a, Index a_step, const T* b, Index b_step,
                                    Index b_cols, Index last, Sums& sums) {
    for (Index left = k;; a += a_step, b += b_step) {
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

  static HWY_INLINE void scale(Tile& tile, T alpha) {
    if (alpha != T{1}) {
      SHOAL_UNROLL for (int j = 0; j < Cols; ++j) {
        SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) {
          tile[j][v] = Vec::scaled(tile[j][v], alpha);
        }
      }
    }
  }

  // All of C is loaded before any is stored, because the last vector may overlap its neighbour.
  static HWY_INLINE void store(Tile& tile, T beta, T* c, Index c_cols, Index last) {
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

  // The same, for a tile whose corner lies `below` rows under the diagonal of C.
  static HWY_INLINE void store_triangle(Tile& tile, const Multiply<T>& op, T beta, T* c,
                                        Index below, Index last) {
    using Real = typename Vec::Real;
    const typename Vec::Tag tag;
    const Index c_cols = op.c.col_stride;
    const V sign = Vec::splat(op.region == Region::lower ? 1 : -1);
    // How far each element of the first column lies inside the triangle.
    V depth[Vectors];
    SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) {
      const auto start = static_cast<Real>(below + vector_start<Vec, Vectors>(v, last));
      depth[v] = hn::Mul(sign, hn::Add(Vec::indices(), Vec::splat(start)));
    }
    const auto inside = [&](int j, int v) HWY_ATTR {
      const auto mask = hn::Ge(depth[v], hn::Mul(sign, Vec::splat(static_cast<Real>(j))));
      // A vector narrower than a register leaves the mask's other bits undefined.
      return sizeof(T) * Width < 16 ? hn::And(mask, hn::FirstN(tag, hn::Lanes(tag))) : mask;
    };
    const auto place = [&](int j, int v) {
      return reinterpret_cast<Real*>(c + j * c_cols + vector_start<Vec, Vectors>(v, last));
    };
    if (beta != T{0}) {
      SHOAL_UNROLL for (int j = 0; j < Cols; ++j) {
        SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) {
          const V old = hn::MaskedLoad(inside(j, v), tag, place(j, v));
          tile[j][v] = Vec::add_scaled(tile[j][v], old, beta);
        }
      }
    }
    SHOAL_UNROLL for (int j = 0; j < Cols; ++j) {
      SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) {
        hn::BlendedStore(tile[j][v], inside(j, v), tag, place(j, v));
      }
    }
    if constexpr (Vec::complex) {
      const Index end = op.real_diagonal ? std::min<Index>(Cols, below + last + Width) : 0;
      for (Index j = std::max<Index>(below, 0); j < end; ++j) {
        c[j * c_cols + j - below].imag(0);
      }
    }
  }
};

}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
