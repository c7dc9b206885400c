// Adds results into the parts of C that a register tile cannot store to: the triangle of a block
// on the diagonal, and a matrix with no unit stride.

#if defined(SHOAL_CPU_MERGE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_CPU_MERGE_INL
#undef SHOAL_CPU_MERGE_INL
#else
#define SHOAL_CPU_MERGE_INL
#endif

#include "cpu/simd/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {

template <class T, int Width, bool ReadsC>
HWY_INLINE void merge_vector(const T* s, T* c, T beta) {
  using Vec = Vector<T, Width>;
  if constexpr (ReadsC) {
    Vec::store(Vec::add_scaled(Vec::load(s), Vec::load(c), beta), c);
  } else {
    Vec::store(Vec::load(s), c);
  }
}

/// Fewer than 2 * Width elements, by one vector for each bit of their number.
template <class T, int Width, bool ReadsC>
HWY_INLINE void merge_rest([[maybe_unused]] const T* s, [[maybe_unused]] T* c,
                           [[maybe_unused]] Index length, [[maybe_unused]] T beta) {
  if constexpr (Width > 0) {
    if ((length & Width) != 0) {
      merge_vector<T, Width, ReadsC>(s, c, beta);
    }
    merge_rest<T, Width / 2, ReadsC>(s + (length & Width), c + (length & Width), length, beta);
  }
}

template <class T, bool ReadsC>
HWY_INLINE void merge_item(const Merge<T>& op, const T* s, T* c, T beta) {
  constexpr int width = full_width<T>;
  const Index c_rows = op.c.row_stride;
  for (Index j = 0; j < op.cols; ++j) {
    const T* from = s + j * op.s.col_stride;
    T* to = c + j * op.c.col_stride;
    Index i = op.region == Region::lower ? j : 0;
    const Index end = op.region == Region::upper ? j + 1 : op.rows;
    if (c_rows == 1) {
      for (; i + width <= end; i += width) {
        merge_vector<T, width, ReadsC>(from + i, to + i, beta);
      }
      merge_rest<T, width / 2, ReadsC>(from + i, to + i, end - i, beta);
    } else {
      for (; i < end; ++i) {
        merge_vector<T, 1, ReadsC>(from + i, to + i * c_rows, beta);
      }
    }
    if constexpr (detail::is_complex<T>) {
      if (op.real_diagonal) {
        to[j * c_rows].imag(0);
      }
    }
  }
}

template <class T>
void merge(const Merge<T>& given) {
  const Merge<T> op = given;  // a copy that the stores cannot alias
  for (Index r = 0; r < op.count; ++r) {
    if (const T beta = op.beta[r]; beta != T{0}) {
      merge_item<T, true>(op, op.s.item(r), op.c.item(r), beta);
    } else {
      merge_item<T, false>(op, op.s.item(r), op.c.item(r), beta);
    }
  }
}

}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
