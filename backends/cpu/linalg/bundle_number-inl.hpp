// One number of each of several items. The parts of a complex one are a vector each.

#if defined(SHOAL_CPU_BUNDLE_NUMBER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_CPU_BUNDLE_NUMBER_INL
#undef SHOAL_CPU_BUNDLE_NUMBER_INL
#else
#define SHOAL_CPU_BUNDLE_NUMBER_INL
#endif

#include "cpu/linalg/bundle.hpp"
#include "cpu/simd/vector-inl.hpp"

#include <limits>

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {

template <class T>
struct Numbers {
  using Real = detail::Real<T>;
  using Vec = Vector<Real>;
  using V = typename Vec::V;
  using Mask = hn::Mask<typename Vec::Tag>;
  static constexpr bool complex = detail::is_complex<T>;
  static constexpr int slots = Vec::width;

  V re;
  V im;  // the compiler drops it from a real type

  // g++ would compile an implicit constructor without the target's instructions.
  HWY_INLINE Numbers() {}  // NOLINT(*-use-equals-default)
  HWY_INLINE Numbers(V real, V imaginary) : re(real), im(imaginary) {}

  static HWY_INLINE Numbers of(V real) { return {real, Vec::zero()}; }

  /// `from` has `slots` real parts, and then as many imaginary ones.
  static HWY_INLINE Numbers load(const T* from) {
    const auto* parts = reinterpret_cast<const Real*>(from);
    return {Vec::load(parts), complex ? Vec::load(parts + slots) : Vec::zero()};
  }

  HWY_INLINE void store(T* to) const {
    auto* parts = reinterpret_cast<Real*>(to);
    Vec::store(re, parts);
    if constexpr (complex) {
      Vec::store(im, parts + slots);
    }
  }

  static HWY_INLINE Numbers choose(Mask mask, Numbers yes, Numbers no) {
    return {hn::IfThenElse(mask, yes.re, no.re), hn::IfThenElse(mask, yes.im, no.im)};
  }

  [[nodiscard]] HWY_INLINE Numbers conjugate() const { return {re, hn::Neg(im)}; }
  [[nodiscard]] HWY_INLINE V size() const {
    return complex ? hn::Add(hn::Abs(re), hn::Abs(im)) : hn::Abs(re);
  }
  [[nodiscard]] HWY_INLINE Numbers times(V real) const {
    return {hn::Mul(re, real), hn::Mul(im, real)};
  }

  [[nodiscard]] HWY_INLINE Numbers times(Numbers b) const {
    const Numbers product = times(b.re);
    return complex ? Numbers{hn::NegMulAdd(im, b.im, product.re), hn::MulAdd(re, b.im, product.im)}
                   : product;
  }

  /// Subtracts a b, or a conj(b).
  template <bool Conjugate = false>
  HWY_INLINE void subtract(Numbers a, Numbers b) {
    re = hn::NegMulAdd(a.re, b.re, re);
    if constexpr (complex) {
      im = hn::NegMulAdd(a.im, b.re, im);
      re = Conjugate ? hn::NegMulAdd(a.im, b.im, re) : hn::MulAdd(a.im, b.im, re);
      im = Conjugate ? hn::MulAdd(a.re, b.im, im) : hn::NegMulAdd(a.re, b.im, im);
    }
  }

  [[nodiscard]] HWY_INLINE Numbers over(V real) const {
    return {hn::Div(re, real), hn::Div(im, real)};
  }

  /// Smith's method: it forms no square, so a tiny or huge divisor is safe.
  [[nodiscard]] HWY_INLINE Numbers over(Numbers divisor) const {
    if constexpr (complex) {
      const Mask turn = hn::Gt(hn::Abs(divisor.im), hn::Abs(divisor.re));  // both times -i
      const Numbers a = choose(turn, {im, hn::Neg(re)}, *this);
      const Numbers b = choose(turn, {divisor.im, hn::Neg(divisor.re)}, divisor);
      const V one = Vec::splat(1);
      const V ratio = hn::Div(b.im, b.re);
      const V shrink = hn::Div(one, hn::MulAdd(ratio, ratio, one));
      const Numbers factor{shrink, hn::Neg(hn::Mul(ratio, shrink))};

      // The product with that factor must neither overflow nor lose bits as a subnormal, so a
      // numerator at an end of the range is scaled by a power of two, and its quotient back.
      using Limits = std::numeric_limits<Real>;
      constexpr Real small = Limits::epsilon() * Limits::epsilon();
      const V own = size();
      const Mask huge = hn::Gt(own, Vec::splat(Limits::max() / 2));
      const Mask tiny = hn::And(hn::Lt(own, Vec::splat(Limits::min() / Limits::epsilon())),
                                hn::Gt(own, Vec::zero()));
      if (hn::AllFalse(typename Vec::Tag(), hn::Or(huge, tiny))) [[likely]] {
        return a.times(factor).over(b.re);
      }
      const V scale =
          hn::IfThenElse(huge, Vec::splat(0.5), hn::IfThenElse(tiny, Vec::splat(1 / small), one));
      return a.times(scale).times(factor).over(b.re).over(scale);
    } else {
      return over(divisor.re);
    }
  }
};

}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
