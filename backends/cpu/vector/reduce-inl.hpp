// Sums and maxima of contiguous elements.

#if defined(SHOAL_CPU_REDUCE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_CPU_REDUCE_INL
#undef SHOAL_CPU_REDUCE_INL
#else
#define SHOAL_CPU_REDUCE_INL
#endif

#include "cpu/simd/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {

/// Runs `Sums` accumulators over `count` elements, `Ways` times over so that additions overlap.
/// `step(Vec, i, sums)` takes in the vector at i, and `join(a, b)` merges two accumulators.
template <class T, int Sums, int Ways>
struct Reduction {
  template <class Step, class Join>
  static HWY_INLINE std::array<T, Sums> run(Index count, const Step& step, const Join& join) {
    using Vec = Vector<T>;
    typename Vec::V sums[Ways][Sums];
    SHOAL_UNROLL for (int way = 0; way < Ways; ++way) {
      SHOAL_UNROLL for (int s = 0; s < Sums; ++s) { sums[way][s] = Vec::zero(); }
    }
    Index i = 0;
    for (; i + Ways * Vec::width <= count; i += Ways * Vec::width) {
      SHOAL_UNROLL for (int way = 0; way < Ways; ++way) {
        step(Vec(), i + way * Vec::width, sums[way]);
      }
    }
    SHOAL_UNROLL for (int way = 1; way < Ways; ++way) {
      SHOAL_UNROLL for (int s = 0; s < Sums; ++s) { sums[0][s] = join(sums[0][s], sums[way][s]); }
    }
    for (; i + Vec::width <= count; i += Vec::width) {
      step(Vec(), i, sums[0]);
    }
    return finish<Vec>(sums[0], i, count, step, join);
  }

  // Halving the accumulators both adds up their slots and gives the narrow vectors for the rest.
  template <class Vec, class Step, class Join>
  static HWY_INLINE std::array<T, Sums> finish(const typename Vec::V (&sums)[Sums], Index i,
                                               Index count, const Step& step, const Join& join) {
    if constexpr (Vec::width == 1) {
      std::array<T, Sums> totals;
      SHOAL_UNROLL for (int s = 0; s < Sums; ++s) { Vec::store(sums[s], &totals[s]); }
      return totals;
    } else {
      using Half = Vector<T, Vec::width / 2>;
      const typename Half::Tag tag;
      typename Half::V halves[Sums];
      SHOAL_UNROLL for (int s = 0; s < Sums; ++s) {
        halves[s] = join(hn::LowerHalf(tag, sums[s]), hn::UpperHalf(tag, sums[s]));
      }
      if ((count & Half::width) != 0) {
        step(Half(), i, halves);
      }
      return finish<Half>(halves, i + (count & Half::width), count, step, join);
    }
  }
};

struct Plus {
  template <class V>
  HWY_INLINE V operator()(V a, V b) const {
    return hn::Add(a, b);
  }
};

/// Passes over a NaN in `b`, which `Max` does only on some targets.
struct Larger {
  template <class V>
  HWY_INLINE V operator()(V a, V b) const {
    return hn::IfThenElse(hn::Gt(b, a), b, a);
  }
};

/// The products of `Rows` lines of X, `step` apart, with one Y.
template <class T, int Rows, int Ways>
void dot_lines(Line<T> line, Index step, bool conjugate_y, T* results) {
  constexpr int parts = detail::is_complex<T> ? 2 : 1;
  const auto sums = Reduction<T, Rows * parts, Ways / parts>::run(
      line.count,
      [line, step]<class Vec>(Vec, Index i, auto& sum) HWY_ATTR {
        const auto y = Vec::load(line.y + i);
        SHOAL_UNROLL for (int row = 0; row < Rows; ++row) {
          const auto x = Vec::load(line.x + row * step + i);
          sum[row * parts] = hn::MulAdd(x, y, sum[row * parts]);
          if constexpr (Vec::complex) {
            sum[row * parts + 1] = hn::MulAdd(x, Vec::swap_parts(y), sum[row * parts + 1]);
          }
        }
      },
      Plus());
  for (int row = 0; row < Rows; ++row) {
    const T like = sums[row * parts];  // re re, and im im
    if constexpr (parts == 2) {
      const T crossed = sums[row * parts + 1];  // re im, and im re
      const auto negated_if = [](bool negate, auto value) { return negate ? -value : value; };
      results[row] = {
          like.real() + negated_if(line.conjugate == conjugate_y, like.imag()),
          negated_if(conjugate_y, crossed.real()) + negated_if(line.conjugate, crossed.imag())};
    } else {
      results[row] = like;
    }
  }
}

template <class T>
detail::Real<T> sum_sizes(const T* x, Index count) {
  const T sum = Reduction<T, 1, 4>::run(
      count,
      [x]<class Vec>(Vec, Index i, auto& sums)
          HWY_ATTR { sums[0] = hn::Add(sums[0], hn::Abs(Vec::load(x + i))); },
      Plus())[0];
  return std::real(sum) + std::imag(sum);
}

template <class T>
detail::Real<T> sum_squares(const T* x, Index count, detail::Real<T> scale) {
  const T sum = Reduction<T, 1, 4>::run(
      count,
      [x, scale]<class Vec>(Vec, Index i, auto& sums) HWY_ATTR {
        const auto v = hn::Mul(Vec::load(x + i), Vec::splat(scale));
        sums[0] = hn::MulAdd(v, v, sums[0]);
      },
      Plus())[0];
  return std::real(sum) + std::imag(sum);
}

template <class T>
detail::Real<T> largest_size(const T* x, Index count) {
  return std::real(Reduction<T, 1, 4>::run(
      count,
      [x]<class Vec>(Vec, Index i, auto& most) HWY_ATTR {
        auto size = hn::Abs(Vec::load(x + i));
        if constexpr (Vec::complex) {
          size = hn::Add(size, Vec::swap_parts(size));
        }
        most[0] = Larger()(most[0], size);
      },
      Larger())[0]);
}

}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
