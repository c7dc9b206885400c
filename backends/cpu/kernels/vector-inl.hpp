// Vectors of real or complex elements: the kernels' one point of contact with Highway.
//
// Only AVX-512 has masked loads and stores that are both fast and sure not to touch the rest of the
// vector. So a ragged edge gets a last vector that overlaps the one before it, or vectors of half
// the width.
//
// Like every -inl file here it has no include guard, and is included once per target.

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
    const V lanes = hn::Iota(Tag(), 0);
    return complex ? hn::Floor(hn::Mul(lanes, splat(0.5))) : lanes;
  }

  /// The real (0) or imaginary (1) part of one element, in every lane.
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

/// Where vector v of `Vectors` starts, if the last one starts at `last`.
template <class Vec, int Vectors>
HWY_INLINE Index vector_start(int v, Index last) {
  constexpr int overlapping = Vectors > 1 ? Vectors - 1 : -1;
  return v == overlapping ? last : Index{v} * Vec::width;
}

}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
