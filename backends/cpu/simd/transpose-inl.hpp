// Transposes a square of vectors in registers.

#if defined(SHOAL_CPU_TRANSPOSE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_CPU_TRANSPOSE_INL
#undef SHOAL_CPU_TRANSPOSE_INL
#else
#define SHOAL_CPU_TRANSPOSE_INL
#endif

#include "cpu/simd/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {

/// `Size` vectors of `Size` elements.
template <class T, int Size>
class Square {
  using Vec = Vector<T, Size>;
  using V = typename Vec::V;
  using Tag = typename Vec::Tag;

 public:
  using Lines = V[Size];

  static HWY_INLINE void load(const T* from, Index stride, Lines& lines) {
    SHOAL_UNROLL for (int i = 0; i < Size; ++i, step(from, stride)) { lines[i] = Vec::load(from); }
  }

  static HWY_INLINE void store(const Lines& lines, T* to, Index stride) {
    SHOAL_UNROLL for (int i = 0; i < Size; ++i, step(to, stride)) { Vec::store(lines[i], to); }
  }

  /// Swaps the off-diagonal quarters of the square, then those of each quarter, and so on. With
  /// fewer `Count` lines, it transposes the squares of that size that lie side by side in them.
  template <int Count = Size, int Half = Count / 2>
  static HWY_INLINE void transpose([[maybe_unused]] Lines& lines) {
    if constexpr (Half > 0) {
      SHOAL_UNROLL for (int i = 0; i < Count; ++i) {
        if ((i & Half) == 0) {
          exchange<Half * sizeof(T)>(lines[i], lines[i + Half]);
        }
      }
      transpose<Count, Half / 2>(lines);
    }
  }

 private:
  // Of groups of `Bytes` bytes, the odd ones of a change places with the even ones of b.
  template <std::size_t Bytes>
  static HWY_INLINE void exchange(V& a, V& b) {
    const V x = a;
    const V y = b;
    if constexpr (2 * Bytes == sizeof(T) * Size) {
      a = hn::ConcatLowerLower(Tag(), y, x);
      b = hn::ConcatUpperUpper(Tag(), y, x);
    } else if constexpr (Bytes == 16) {
      a = hn::OddEvenBlocks(hn::SwapAdjacentBlocks(y), x);
      b = hn::OddEvenBlocks(y, hn::SwapAdjacentBlocks(x));
    } else if constexpr (Bytes == 8) {
      const hn::Repartition<double, Tag> wide;
      a = hn::BitCast(Tag(), hn::InterleaveLower(wide, hn::BitCast(wide, x), hn::BitCast(wide, y)));
      b = hn::BitCast(Tag(), hn::InterleaveUpper(wide, hn::BitCast(wide, x), hn::BitCast(wide, y)));
    } else {
      a = hn::OddEven(hn::DupEven(y), x);
      b = hn::OddEven(y, hn::DupOdd(x));
    }
  }
};

}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
