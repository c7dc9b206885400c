// Small real matrices that lie in rows, each times a column.

#if defined(SHOAL_CPU_ROW_DOTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_CPU_ROW_DOTS_INL
#undef SHOAL_CPU_ROW_DOTS_INL
#else
#define SHOAL_CPU_ROW_DOTS_INL
#endif

#include "cpu/simd/vector-inl.hpp"

#include <algorithm>

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {

/// `Width` rows at a time, whose sums are folded into one vector of y. Neither m nor k is below
/// `Width`: a ragged end is a last vector that overlaps the one before it.
template <class T, int Width>
class RowDots {
  using Vec = Vector<T, Width>;
  using V = typename Vec::V;

 public:
  static void run(const TileBatch<T>& given) {
    TileBatch<T> batch = given;  // a copy that the stores cannot alias
    const Index last_row = batch.m - Width;
    const Index last_col = batch.k - Width;
    const auto fresh = hn::Ge(Vec::indices(), Vec::splat(static_cast<T>(-batch.k & (Width - 1))));
    for (; batch.count > 0; --batch.count) {
      const T* const a = batch.a.next();
      const T* const x = batch.b.next();
      T* const y = batch.c.next();
      const auto rows_from = [&](Index row) HWY_ATTR __attribute__((always_inline)) {
        const T* const first = a + row * batch.a_step;
        V sums[Width];
        SHOAL_UNROLL for (int i = 0; i < Width; ++i) {
          sums[i] = hn::IfThenElseZero(
              fresh,
              hn::Mul(Vec::load(first + i * batch.a_step + last_col), Vec::load(x + last_col)));
        }
        for (Index col = 0; col < last_col; col += Width) {
          SHOAL_UNROLL for (int i = 0; i < Width; ++i) {
            sums[i] =
                hn::MulAdd(Vec::load(first + i * batch.a_step + col), Vec::load(x + col), sums[i]);
          }
        }
        const V term = Vec::scaled(fold(sums), batch.alpha);
        return batch.beta == 0 ? term : Vec::add_scaled(term, Vec::load(y + row), batch.beta);
      };
      // Each vector is stored only once the next, which may overlap it, has been read.
      V pending = rows_from(0);
      Index place = 0;
      while (place < last_row) {
        const Index next = std::min(place + Width, last_row);
        const V following = rows_from(next);
        Vec::store(pending, y + place);
        pending = following;
        place = next;
      }
      Vec::store(pending, y + place);
    }
  }

 private:
  // Slot i of the result is the sum of the slots of sums[i].
  static HWY_INLINE V fold(V (&sums)[Width]) {
    const typename Vec::Tag tag;
    SHOAL_UNROLL for (int left = Width / 2; left > 0; left /= 2) {
      SHOAL_UNROLL for (int i = 0; i < left; ++i) {
        sums[i] = hn::Add(hn::ConcatEven(tag, sums[2 * i + 1], sums[2 * i]),
                          hn::ConcatOdd(tag, sums[2 * i + 1], sums[2 * i]));
      }
    }
    return sums[0];
  }
};

}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
