// Level 1 on contiguous elements, element by element.

#if defined(SHOAL_CPU_LINES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_CPU_LINES_INL
#undef SHOAL_CPU_LINES_INL
#else
#define SHOAL_CPU_LINES_INL
#endif

#include "cpu/simd/vector-inl.hpp"

#include <limits>

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {

/// Fewer than 2 * Width elements, by one vector for each bit of their number.
template <class T, int Width, class Step>
HWY_INLINE void step_through_rest([[maybe_unused]] Index i, [[maybe_unused]] Index count,
                                  [[maybe_unused]] const Step& step) {
  if constexpr (Width > 0) {
    if ((count & Width) != 0) {
      step(Vector<T, Width>(), i);
    }
    step_through_rest<T, Width / 2>(i + (count & Width), count, step);
  }
}

/// Calls `step(Vec, i)` for vectors that cover `count` elements once.
template <class T, class Step>
HWY_INLINE void step_through(Index count, const Step& step) {
  constexpr int width = full_width<T>;
  Index i = 0;
  _Pragma("GCC unroll 2") for (; i + width <= count; i += width) { step(Vector<T>(), i); }
  step_through_rest<T, width / 2>(i, count, step);
}

template <class Vec>
HWY_INLINE auto conjugated(typename Vec::V v, [[maybe_unused]] bool conjugate) {
  if constexpr (Vec::complex) {
    return hn::Xor(v, Vec::signs(false, conjugate));
  } else {
    return v;
  }
}

template <class T>
void assign_line(Line<T> line) {
  step_through<T>(line.count, [line]<class Vec>(Vec, Index i) HWY_ATTR {
    Vec::store(conjugated<Vec>(Vec::load(line.x + i), line.conjugate), line.y + i);
  });
}

template <class T>
void swap_line(Line<T> line) {
  step_through<T>(line.count, [line]<class Vec>(Vec, Index i) HWY_ATTR {
    const auto y = Vec::load(line.y + i);
    Vec::store(conjugated<Vec>(Vec::load(line.x + i), line.conjugate), line.y + i);
    Vec::store(conjugated<Vec>(y, line.conjugate), line.x + i);
  });
}

template <class T>
void scale_line(Line<T> line, T alpha) {
  step_through<T>(line.count, [line, alpha]<class Vec>(Vec, Index i) HWY_ATTR {
    Vec::store(Vec::scaled(Vec::load(line.y + i), alpha), line.y + i);
  });
}

template <class T>
void add_line(Line<T> line, T alpha) {
  step_through<T>(line.count, [line, alpha]<class Vec>(Vec, Index i) HWY_ATTR {
    const auto x = conjugated<Vec>(Vec::load(line.x + i), line.conjugate);
    Vec::store(Vec::add_scaled(Vec::load(line.y + i), x, alpha), line.y + i);
  });
}

/// `add_line` for several lines of X, `step` apart, with one pass over Y. Each has a load
/// instruction of its own, which is what the processor's prefetcher follows.
template <class T>
void add_lines(Line<T> line, Index step, std::array<T, added_lines<T>> alphas) {
  step_through<T>(line.count, [line, step, alphas]<class Vec>(Vec, Index i) HWY_ATTR {
    auto y = Vec::load(line.y + i);
    SHOAL_UNROLL for (int j = 0; j < added_lines<T>; ++j) {
      y = Vec::add_scaled(y, conjugated<Vec>(Vec::load(line.x + j * step + i), line.conjugate),
                          alphas[j]);
    }
    Vec::store(y, line.y + i);
  });
}

/// `math::settle` for each part of each element.
template <class T>
void settle_line(Line<T> line) {
  step_through<T>(line.count, [line]<class Vec>(Vec, Index i) HWY_ATTR {
    const auto block = Vec::load(line.x + i);
    const auto before = Vec::load(line.y + i);
    const auto after = hn::Add(before, block);
    const auto rest = hn::Sub(block, hn::Sub(after, before));
    const auto most = Vec::splat(std::numeric_limits<typename Vec::Real>::max());
    Vec::store(hn::IfThenElseZero(hn::Le(hn::Abs(rest), most), rest), line.x + i);
    Vec::store(after, line.y + i);
  });
}

template <class T>
void rotate_line(Line<T> line, math::Rotation<T> turn) {
  step_through<T>(line.count, [line, turn]<class Vec>(Vec, Index i) HWY_ATTR {
    const auto x = conjugated<Vec>(Vec::load(line.x + i), line.conjugate);
    const auto y = Vec::load(line.y + i);
    Vec::store(
        conjugated<Vec>(Vec::add_scaled(Vec::scaled(x, turn.xx), y, turn.xy), line.conjugate),
        line.x + i);
    Vec::store(Vec::add_scaled(Vec::scaled(y, turn.yy), x, turn.yx), line.y + i);
  });
}

}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
