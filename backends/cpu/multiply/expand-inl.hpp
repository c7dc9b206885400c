// Writes out symmetric and Hermitian matrices in full.

#if defined(SHOAL_CPU_EXPAND_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_CPU_EXPAND_INL
#undef SHOAL_CPU_EXPAND_INL
#else
#define SHOAL_CPU_EXPAND_INL
#endif

#include "cpu/simd/transpose-inl.hpp"

#include <algorithm>

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {

/// Works in squares, of which the last in each direction overlaps its neighbour. Near the diagonal
/// a square brings along elements of the other triangle; the squares on the diagonal come last, and
/// replace them.
template <class T, int Size = full_width<T>>
class Expansion {
  using Vec = Vector<T, Size>;
  using V = typename Vec::V;
  using Block = Square<T, Size>;

 public:
  /// `to` has a row stride of 1, and so has `from` unless `Size` is 1.
  static void run(Index count, Index size, Region stored, bool hermitian, const Views<T>& from,
                  const Views<T>& to) {
    if constexpr (Size > 1) {
      if (size < Size || from.row_stride != 1) {
        Expansion<T, Size / 2>::run(count, size, stored, hermitian, from, to);
        return;
      }
    }
    const Expansion self{Size > 1 ? 1 : from.row_stride, from.col_stride, to.col_stride, hermitian};
    const bool lower = stored == Region::lower;
    const Index last = size - Size;
    for (Index r = 0; r < count; ++r) {
      const T* const source = from.item(r);
      T* const target = to.item(r);
      for (Index j = 0; j < last; j += Size) {
        for (Index row = j + Size; row < size; row += Size) {
          const Index i = std::min(row, last);
          self.mirror(source, target, lower ? i : j, lower ? j : i);
        }
      }
      for (Index corner = 0; corner < size; corner += Size) {
        self.fold(source, target, std::min(corner, last), lower);
      }
    }
  }

 private:
  HWY_INLINE Expansion(Index from_rows, Index from_cols, Index to_cols, bool hermitian)
      : from_rows_(from_rows), from_cols_(from_cols), to_cols_(to_cols), hermitian_(hermitian) {}

  HWY_INLINE void reflect(typename Block::Lines& lines) const {
    Block::transpose(lines);
    if constexpr (Vec::complex) {
      SHOAL_UNROLL for (V& line : lines) { line = hn::Xor(line, Vec::signs(false, hermitian_)); }
    }
  }

  HWY_INLINE void mirror(const T* from, T* to, Index i, Index j) const {
    typename Block::Lines lines;
    Block::load(from + i * from_rows_ + j * from_cols_, from_cols_, lines);
    Block::store(lines, to + i + j * to_cols_, to_cols_);
    reflect(lines);
    Block::store(lines, to + j + i * to_cols_, to_cols_);
  }

  HWY_INLINE void fold(const T* from, T* to, Index corner, bool lower) const {
    from += corner * (from_rows_ + from_cols_);
    typename Block::Lines lines;
    Block::load(from, from_cols_, lines);
    reflect(lines);
    const V sign = Vec::splat(lower ? 1 : -1);
    SHOAL_UNROLL for (int j = 0; j < Size; ++j, step(from, from_cols_)) {
      const auto col = static_cast<typename Vec::Real>(j);
      const V depth = hn::Mul(sign, hn::Sub(Vec::indices(), Vec::splat(col)));
      lines[j] = hn::IfThenElse(hn::Ge(depth, Vec::zero()), Vec::load(from), lines[j]);
      if constexpr (Vec::complex) {
        const V real_at = hn::OddEven(Vec::splat(hermitian_ ? col : -1), Vec::splat(-1));
        lines[j] = hn::IfThenZeroElse(hn::Eq(Vec::indices(), real_at), lines[j]);
      }
    }
    Block::store(lines, to + corner * (1 + to_cols_), to_cols_);
  }

  Index from_rows_;
  Index from_cols_;
  Index to_cols_;
  bool hermitian_;
};

template <class T>
Views<T> expand(Index count, Index size, bool hermitian, Views<T> from, Views<T> to) {
  // Rows that are contiguous are read as columns. That gives the transpose, which is the matrix
  // itself or its conjugate.
  const bool by_rows = from.col_stride == 1;
  Expansion<T>::run(count, size, by_rows ? Region::upper : Region::lower, hermitian,
                    by_rows ? from.transposed() : from, to);
  to.conjugate = from.conjugate != (by_rows && hermitian);
  return to;
}

}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
