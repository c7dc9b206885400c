// Transposes a small square in registers.

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {

/// Shuffles that stay within 128 bits are the cheap ones on every processor, so each vector is
/// put together from 128-bit loads, and is at most two of them wide.
template <class T>
inline constexpr int block_elements = 16 / static_cast<int>(sizeof(T));
template <class T>
inline constexpr int widest_square = block_elements<T> * (vector_bytes >= 32 ? 2 : 1);

/// A `Size` x `Size` square whose lines are contiguous, `from_step` and `to_step` apart.
template <class T, int Size>
class Square {
  using Vec = Vector<T, Size>;
  using V = typename Vec::V;
  static constexpr int block = block_elements<T>;

 public:
  template <bool Conjugate = false>
  static HWY_INLINE void transpose(const T* from, Index from_step, T* to, Index to_step) {
    SHOAL_UNROLL for (int start = 0; start < Size; start += block) {
      V lines[block];
      SHOAL_UNROLL for (int i = 0; i < block; ++i) {
        lines[i] = load_blocks(from + start + i * from_step, from_step);
      }
      transpose_blocks(lines);
      SHOAL_UNROLL for (int i = 0; i < block; ++i) {
        if constexpr (Conjugate) {
          lines[i] = hn::Xor(lines[i], Vec::signs(false, true));
        }
        Vec::store(lines[i], to + (start + i) * to_step);
      }
    }
  }

  static HWY_INLINE void copy(const T* from, Index from_step, T* to, Index to_step) {
    SHOAL_UNROLL for (int i = 0; i < Size; ++i) {
      Vec::store(Vec::load(from + i * from_step), to + i * to_step);
    }
  }

 private:
  static HWY_INLINE V load_blocks(const T* from, [[maybe_unused]] Index step) {
    using Block = Vector<T, block>;
    if constexpr (Size == block) {
      return Block::load(from);
    } else {
      return hn::Combine(typename Vec::Tag(), Block::load(from + block * step), Block::load(from));
    }
  }

  // Interleaves two vectors' elements, whether an element is one lane or two.
  static HWY_INLINE void interleave(V& a, V& b) {
    const hn::Repartition<std::conditional_t<sizeof(T) == 4, float, double>, typename Vec::Tag> tag;
    const auto x = hn::BitCast(tag, a);
    const auto y = hn::BitCast(tag, b);
    a = hn::BitCast(typename Vec::Tag(), hn::InterleaveLower(tag, x, y));
    b = hn::BitCast(typename Vec::Tag(), hn::InterleaveUpper(tag, x, y));
  }

  static HWY_INLINE void transpose_blocks([[maybe_unused]] V (&lines)[block]) {
    if constexpr (block == 4) {
      interleave(lines[0], lines[2]);
      interleave(lines[1], lines[3]);
      interleave(lines[2], lines[3]);
    }
    if constexpr (block >= 2) {
      interleave(lines[0], lines[1]);
    }
  }
};

}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
