// Vectors of real or complex elements: the kernels' one point of contact with Highway.
//
// Like every -inl header it is included once for each target, so its guard toggles with the target.

#if defined(SHOAL_CPU_VECTOR_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_CPU_VECTOR_INL
#undef SHOAL_CPU_VECTOR_INL
#else
#define SHOAL_CPU_VECTOR_INL
#endif

#include "cpu/simd/kernel_set.hpp"
#include "cpu/simd/targets.hpp"

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr int vector_bytes = HWY_MAX_BYTES;
inline constexpr int vector_registers =
    HWY_TARGET == HWY_AVX3 || HWY_TARGET == SHOAL_HWY_NEON ? 32 : 16;
inline constexpr bool has_masks = HWY_TARGET == HWY_AVX3;
/// The baseline is there to be right everywhere; fewer tile shapes keep it quick to compile.
inline constexpr bool is_baseline = HWY_TARGET == HWY_EMU128;

template <class T>
inline constexpr int full_width = vector_bytes / static_cast<int>(sizeof(T));

/// 0, 1, 2, ..., each `Repeats` times. Highway's `Iota` would build it on the stack, and stall.
template <class Slot, int Repeats>
SHOAL_HIDDEN alignas(64) inline constexpr auto counting = [] {
  std::array<Slot, max_slots> slots{};
  for (int i = 0; i < max_slots; ++i) {
    const int count = i / Repeats;
    slots[i] = static_cast<Slot>(count);
  }
  return slots;
}();

/// `Width` elements of type T. Complex ones are interleaved, as in memory.
template <class T, int Width = full_width<T>>
struct Vector {
  using Real = detail::Real<T>;
  static constexpr bool complex = detail::is_complex<T>;
  static constexpr int width = Width;
  using Tag = hn::FixedTag<Real, std::size_t{Width} * (complex ? 2 : 1)>;
  using V = hn::Vec<Tag>;

  static HWY_INLINE V zero() { return hn::Zero(Tag()); }
  static HWY_INLINE V splat(Real value) { return hn::Set(Tag(), value); }
  static HWY_INLINE V load(const T* from) {
    return hn::LoadU(Tag(), reinterpret_cast<const Real*>(from));
  }
  static HWY_INLINE void store(V v, T* to) { hn::StoreU(v, Tag(), reinterpret_cast<Real*>(to)); }

  /// Each element's index, in both its parts.
  static HWY_INLINE V indices() {
    return hn::LoadU(Tag(), counting < Real, complex ? 2 : 1 >.data());
  }

  /// The real (0) or imaginary (1) part of one element, in every slot.
  static HWY_INLINE V splat_part(const T* from, int part) {
    return splat(reinterpret_cast<const Real*>(from)[part]);
  }

  /// A mask for `Xor` that negates the real parts, the imaginary parts, both or neither.
  static HWY_INLINE V signs(bool real, bool imaginary) {
    return hn::OddEven(splat(imaginary ? Real{-0.0} : Real{0}), splat(real ? Real{-0.0} : Real{0}));
  }

  static HWY_INLINE V swap_parts(V v) { return hn::Reverse2(Tag(), v); }
  static HWY_INLINE V times_i(V v) { return hn::Xor(swap_parts(v), signs(true, false)); }

  /// v * s. A real s scales the parts apart, so that a NaN or an infinity stays in its own.
  static HWY_INLINE V scaled(V v, T s) {
    if constexpr (complex) {
      const V product = hn::Mul(v, splat(s.real()));
      return s.imag() == 0 ? product : hn::MulAdd(times_i(v), splat(s.imag()), product);
    } else {
      return hn::Mul(v, splat(s));
    }
  }

  /// sum + v * s, with the same care.
  static HWY_INLINE V add_scaled(V sum, V v, T s) {
    if constexpr (complex) {
      sum = hn::MulAdd(v, splat(s.real()), sum);
      return s.imag() == 0 ? sum : hn::MulAdd(times_i(v), splat(s.imag()), sum);
    } else {
      return hn::MulAdd(v, splat(s), sum);
    }
  }
};

/// Hides a value from the compiler. It would otherwise work out every address of a tile ahead of
/// its loops, each with a counter of its own on the stack.
template <class Value>
HWY_INLINE Value hidden(Value value) {
  asm volatile("" : "+r"(value));
  return value;
}

template <class T>
HWY_INLINE void step(T*& pointer, Index elements) {
  pointer = hidden(pointer + elements);
}

/// `Vectors` vectors that cover some contiguous elements, and touch no others.
///
/// Only AVX-512 has masked loads and stores that are both fast and sure not to touch the rest of
/// the vector; there a lone vector may be longer than the elements. Otherwise they fill at least
/// one, and the last two vectors overlap as far as they must.
template <class T, int Width, int Vectors>
class Strip {
  using Vec = Vector<T, Width>;
  using V = typename Vec::V;
  using Real = typename Vec::Real;
  using Tag = typename Vec::Tag;

 public:
  static constexpr bool masked = has_masks && Vectors == 1 && Width > 2;

  HWY_INLINE explicit Strip(Index length)
      : mask_(hn::FirstN(Tag(), masked ? length * (Vec::complex ? 2 : 1) : 0)), length_(length) {}

  [[nodiscard]] HWY_INLINE Index start(int v) const {
    return Vectors > 1 && v == Vectors - 1 ? length_ - Width : Index{v} * Width;
  }

  [[nodiscard]] HWY_INLINE V load(const T* from) const {
    if constexpr (masked) {
      return hn::MaskedLoad(mask_, Tag(), reinterpret_cast<const Real*>(from));
    } else {
      return Vec::load(from);
    }
  }
  HWY_INLINE void store(V vector, T* to) const {
    if constexpr (masked) {
      hn::BlendedStore(vector, mask_, Tag(), reinterpret_cast<Real*>(to));
    } else {
      Vec::store(vector, to);
    }
  }

  /// A lone vector's elements, last first.
  [[nodiscard]] HWY_INLINE V reversed(V vector) const {
    const hn::RebindToSigned<Tag> whole;
    using Whole = hn::TFromD<decltype(whole)>;
    constexpr Whole parts = Vec::complex ? 2 : 1;
    const auto last = static_cast<Whole>((masked ? length_ : Width) * parts - 1);
    const auto slots =
        hn::Xor(hn::Sub(hn::Set(whole, last), hn::LoadU(whole, counting<Whole, 1>.data())),
                hn::Set(whole, parts - 1));
    return hn::TableLookupLanes(
        vector, hn::IndicesFromVec(Tag(), hn::And(slots, hn::Set(whole, Width * parts - 1))));
  }

 private:
  hn::Mask<Tag> mask_;
  Index length_;
};

template <class Vec, class T, int Outer, int Inner>
HWY_INLINE void scale_tile(typename Vec::V (&tile)[Outer][Inner], T alpha) {
  if (alpha != T{1}) {
    SHOAL_UNROLL for (int j = 0; j < Outer; ++j) {
      SHOAL_UNROLL for (int v = 0; v < Inner; ++v) { tile[j][v] = Vec::scaled(tile[j][v], alpha); }
    }
  }
}

}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
