// The register tile behind gemm, symm, hemm and the rank updates.

#if defined(SHOAL_CPU_MULTIPLY_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_CPU_MULTIPLY_INL
#undef SHOAL_CPU_MULTIPLY_INL
#else
#define SHOAL_CPU_MULTIPLY_INL
#endif

#include "cpu/simd/vector-inl.hpp"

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
  using Rows = Strip<T, Width, Vectors>;
  using Tile = V[Cols][Vectors];
  using Sums = Tile[parts];

 public:
  static void run(const Multiply<T>& op, const TileRow& row) {
    // Copies that the stores cannot alias.
    const Views<T> a = op.a.from(row.row, 0);
    const Views<T> b = op.b.from(0, row.col);
    const Views<T> c = op.c.from(row.row, row.col);
    const Index k = op.k;
    const Index tiles = row.tiles;
    const bool scales = op.alpha.step != 0 || op.alpha[0] != T{1};
    const bool whole = !has_masks || op.region == Region::full;
    const Rows rows(row.rows);
    const T* beta = op.beta.values;
    for (Index r = 0; r < op.count; r = hidden(r + 1), beta += op.beta.step) {
      T* corner = c.item(r);
      Index b_offset = b.offset;
      for (Index left = tiles; left > 0; --left) {
        if (Width == full_width<T> && Vectors > 1 && k > small_size) {
          prefetch(rows, corner, c.col_stride);
        }
        Sums sums;
        clear(sums);
        Index product = op.starts[r];
        do {
          accumulate(rows, k, a.item(product), a.col_stride, b.items[product] + b_offset,
                     b.row_stride, b.col_stride, sums, [] {});
        } while (++product < op.starts[r + 1]);
        if constexpr (Vec::complex) {
          combine_parts(a.conjugate, b.conjugate, sums);
        }
        if (scales) {
          scale_tile<Vec>(sums[0], op.alpha[r]);
        }
        if (whole) {
          store(rows, sums[0], *beta, corner, c.col_stride);
        } else if constexpr (has_masks) {
          store_triangle(rows, sums[0], op, *beta, corner,
                         row.col - row.row + (tiles - hidden(left)) * Cols, row.rows);
        }
        step(corner, Cols * c.col_stride);
        b_offset = hidden(b_offset + Cols * b.col_stride);
      }
    }
  }

  static void run_lone(const detail::LoneProduct& product) {
    const auto& [a, b, c, alpha, beta, type] = product;
    const Rows rows(c.rows);
    Sums sums;
    clear(sums);
    accumulate(rows, a.cols, static_cast<const T*>(a.data), a.col_stride,
               static_cast<const T*>(b.data), b.row_stride, b.col_stride, sums, [] {});
    if constexpr (Vec::complex) {
      combine_parts(a.conjugate, b.conjugate, sums);
    }
    scale_tile<Vec>(sums[0], *static_cast<const T*>(alpha));
    store(rows, sums[0], *static_cast<const T*>(beta), static_cast<T*>(const_cast<void*>(c.data)),
          c.col_stride);
  }

  template <bool Several>
  static void run_batch(const TileBatch<T>& given) {
    TileBatch<T> batch = given;  // a copy that the stores cannot alias
    const Rows rows(batch.m);
    [[maybe_unused]] const auto fetch = [&] {
      __builtin_prefetch(batch.fetch);
      batch.fetch = displaced(batch.fetch, batch.fetch_step);
    };
    for (; batch.count > 0; --batch.count) {
      const T* const a = batch.a.next();
      const T* b = batch.b.next();
      T* c = batch.c.next();
      if constexpr (Several) {
        for (Index left = batch.wide; left > 0; --left) {
          compute(batch, given, rows, a, b, c, fetch);
        }
        for (Index left = batch.narrow; left > 0; --left) {
          MultiplyTile<T, Width, Vectors, Cols - 1>::compute(batch, given, rows, a, b, c, fetch);
        }
      } else {
        compute(batch, batch, rows, a, b, c, [] {});
      }
    }
  }

  /// One tile of a batch. It moves b and c on to the next. Large tiles have no register to spare,
  /// so they take alpha and beta from `scalars` in memory.
  template <class EachStep>
  static HWY_INLINE void compute(const TileBatch<T>& batch, const TileBatch<T>& scalars,
                                 const Rows& rows, const T* a, const T*& b, T*& c,
                                 const EachStep& each_step) {
    Sums sums;
    clear(sums);
    accumulate(rows, batch.k, a, batch.a_step, b, batch.b_layout.row_stride,
               batch.b_layout.col_stride, sums, each_step);
    if constexpr (Vec::complex) {
      combine_parts(batch.conjugate_a, batch.b_layout.conjugate, sums);
    }
    scale_tile<Vec>(sums[0], scalars.alpha);
    store(rows, sums[0], scalars.beta, c, batch.c_step);
    b += Cols * batch.b_layout.col_stride;
    c += Cols * batch.c_step;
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

  // A long sum has the time to bring C from memory.
  static HWY_INLINE void prefetch(const Rows& rows, const T* c, Index c_cols) {
#pragma GCC unroll 1
    for (int j = 0; j < Cols; ++j, step(c, c_cols)) {
      SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) {
        __builtin_prefetch(c + rows.start(v), 0, 2);
      }
      __builtin_prefetch(c + rows.start(Vectors - 1) + Width - 1, 0, 2);
    }
  }

  template <class EachStep>
  static HWY_INLINE void accumulate(const Rows& rows, Index k, const T* a, Index a_step, const T* b,
                                    Index b_step, Index b_cols, Sums& sums,
                                    const EachStep& each_step) {
    // A second pointer into B saves the widest tiles three address registers.
    constexpr int near = Vectors > 1 && Cols > 6 ? 4 : Cols;
    const T* far = near < Cols ? hidden(b + near * b_cols) : b;
    for (Index left = k;; a += a_step, b += b_step, far += b_step) {
      each_step();
      V column[Vectors];
      SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) { column[v] = rows.load(a + rows.start(v)); }
      SHOAL_UNROLL for (int j = 0; j < Cols; ++j) {
        SHOAL_UNROLL for (int part = 0; part < parts; ++part) {
          const V multiplier =
              Vec::splat_part(j < near ? b + j * b_cols : far + (j - near) * b_cols, part);
          SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) {
            sums[part][j][v] = hn::MulAdd(column[v], multiplier, sums[part][j][v]);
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
  static HWY_INLINE void store(const Rows& rows, Tile& tile, T beta, T* c, Index c_cols) {
    if (beta != T{0}) {
      const T* column = c;
      SHOAL_UNROLL for (int j = 0; j < Cols; ++j, step(column, c_cols)) {
        SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) {
          tile[j][v] = Vec::add_scaled(tile[j][v], rows.load(column + rows.start(v)), beta);
        }
      }
    }
    SHOAL_UNROLL for (int j = 0; j < Cols; ++j, step(c, c_cols)) {
      SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) { rows.store(tile[j][v], c + rows.start(v)); }
    }
  }

  // The same, for a tile whose first column meets the diagonal of C in its row `first`.
  static HWY_INLINE void store_triangle(const Rows& rows, Tile& tile, const Multiply<T>& op, T beta,
                                        T* c, Index first, Index height) {
    using Real = typename Vec::Real;
    const typename Vec::Tag tag;
    const Index c_cols = op.c.col_stride;
    // One bit for each slot of a column that is inside the triangle.
    constexpr std::uint64_t ones = ~std::uint64_t{0};
    const bool lower = op.region == Region::lower;
    const std::uint64_t all = ones >> (64 - height * parts);
    const std::uint64_t entering = lower ? 0 : (1U << unsigned{parts}) - 1;
    const std::uint64_t leftmost =
        lower ? ones << (first * parts) : ones >> (64 - (first + 1) * parts);
    const auto for_each_vector = [&](const auto& visit) HWY_ATTR __attribute__((always_inline)) {
      std::uint64_t inside = hidden(leftmost);
      T* column = c;
      SHOAL_UNROLL for (int j = 0; j < Cols; ++j, step(column, c_cols)) {
        SHOAL_UNROLL for (int v = 0; v < Vectors; ++v) {
          const std::uint64_t bits =
              (Rows::masked ? inside & all : inside) >> (rows.start(v) * parts);
          visit(tile[j][v], hn::LoadMaskBits(tag, reinterpret_cast<const std::uint8_t*>(&bits)),
                reinterpret_cast<Real*>(column + rows.start(v)));
        }
        inside = (inside << unsigned{parts}) + entering;
      }
    };
    if (beta != T{0}) {
      for_each_vector([&](V& sum, auto mask, const Real* at) HWY_ATTR
                      __attribute__((always_inline)) {
                        sum = Vec::add_scaled(sum, hn::MaskedLoad(mask, tag, at), beta);
                      });
    }
    for_each_vector([&](V& sum, auto mask, Real* at) HWY_ATTR
                    __attribute__((always_inline)) { hn::BlendedStore(sum, mask, tag, at); });
    if constexpr (Vec::complex) {
      if (op.real_diagonal) {
        c += first;
        SHOAL_UNROLL for (int j = 0; j < Cols; ++j, step(c, c_cols + 1)) { c->imag(0); }
      }
    }
  }
};

}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
