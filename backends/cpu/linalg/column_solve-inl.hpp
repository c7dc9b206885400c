// The solves for one real right-hand side, straight from the factors. Each of their elements is
// used once, so a copy into slots pays only while it stays in the nearest cache, and the slots are
// full.

#if defined(SHOAL_CPU_COLUMN_SOLVE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_CPU_COLUMN_SOLVE_INL
#undef SHOAL_CPU_COLUMN_SOLVE_INL
#else
#define SHOAL_CPU_COLUMN_SOLVE_INL
#endif

#include "cpu/linalg/bundle.hpp"
#include "cpu/simd/transpose-inl.hpp"

#include <algorithm>
#include <utility>

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {

/// The items take turns, a block of rows at a time, so that their chains of divisions overlap. The
/// factors must be contiguous.
template <class T, bool Cholesky>
class ColumnSolve {
  static constexpr int width = std::min(full_width<T>, 8);
  using Vec = Vector<T, width>;
  using V = typename Vec::V;
  using One = Vector<T, 1>;

 public:
  static HWY_INLINE bool suits(const Bundle<T>& bundle) {
    const BundleMatrices<T>& a = bundle.factors;
    const Index largest_copied = a.least_lines < a.most_lines ? 32 : Cholesky ? 64 : 40;
    return bundle.x.most_cols() == 1 && !bundle.inverts && a.contiguous &&
           (a.most_lines > largest_copied || 2 * bundle.count <= full_width<T>);
  }

  static void run(Bundle<T>& bundle) {
    const Index pitch = round_up(bundle.x.most_rows(), width);
    const auto each_row = [&](const auto& visit) HWY_ATTR {
      for (int item = 0; item < bundle.count; ++item) {
        const Index rows = bundle.x.rows(item);
        const Index stride = bundle.x.by_rows ? bundle.x.across[item] : bundle.x.along[item];
        T* given = bundle.x.data[item];
        T* const x = bundle.room + item * pitch;
        for (Index i = 0; i < rows; ++i, given += stride) {
          visit(*given, x[i]);
        }
      }
    };
    each_row([](T given, T& own) { own = given; });
    if (!Cholesky && !bundle.transposed) {
      swap_rows(bundle, pitch);
    }
    const bool by_rows = bundle.factors.by_rows;
    const bool unit = !Cholesky && !bundle.transposed;
    by_rows ? sweep<true, true>(bundle, pitch, unit) : sweep<true, false>(bundle, pitch, unit);
    by_rows != Cholesky ? sweep<false, true>(bundle, pitch, bundle.transposed)
                        : sweep<false, false>(bundle, pitch, bundle.transposed);
    if (!Cholesky && bundle.transposed) {
      swap_rows(bundle, pitch);
    }
    each_row([](T& given, T own) { given = own; });
  }

 private:
  static HWY_INLINE void swap_rows(const Bundle<T>& bundle, Index pitch) {
    for (int item = 0; item < bundle.count; ++item) {
      T* const x = bundle.room + item * pitch;
      for_each_swap(bundle.pivots[item], bundle.x.rows(item), bundle.transposed,
                    [x](Index k, Index other) { std::swap(x[k], x[other]); });
    }
  }

  // The short block comes first, where there is nothing to take in.
  template <bool Forward, bool ByRows>
  static HWY_NOINLINE void sweep(const Bundle<T>& bundle, Index pitch, bool unit) {
    for (Index block = -1; block < bundle.x.most_rows() / width; ++block) {
      for (int item = 0; item < bundle.count; ++item) {
        const Index order = bundle.factors.lines[item];
        const Index ld = bundle.factors.across[item];
        const T* const a = bundle.factors.data[item];
        T* const x = bundle.room + item * pitch;
        const Index known = (order & (width - 1)) + block * width;
        if (block < 0) {
          const Index row = Forward ? 0 : order & -width;
          solve_block<Forward, ByRows>(a + row * (ld + 1), ld, x + row, known + width, unit);
        } else if (known < order) {
          const Index row = Forward ? known : order - known - width;
          const Index first = Forward ? 0 : order - known;
          const V sum = ByRows ? dots<Forward>(a + row * ld + first, ld, x + first, known)
                               : combination(a + row + first * ld, ld, x + first, known);
          Vec::store(hn::Sub(Vec::load(x + row), sum), x + row);
          solve_block<Forward, ByRows>(a + row * (ld + 1), ld, x + row, width, unit);
        }
      }
    }
  }

  static HWY_INLINE V combination(const T* a, Index ld, const T* x, Index count) {
    V sums[4] = {Vec::zero(), Vec::zero(), Vec::zero(), Vec::zero()};
    for (; count >= 4; count -= 4, x += 4) {
      SHOAL_UNROLL for (int k = 0; k < 4; ++k, step(a, ld)) {
        sums[k] = hn::MulAdd(Vec::load(a), Vec::splat(x[k]), sums[k]);
      }
    }
    for (; count > 0; --count, ++x, a += ld) {
      sums[0] = hn::MulAdd(Vec::load(a), Vec::splat(*x), sums[0]);
    }
    return hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3]));
  }

  // The ragged vector reaches into the block on the diagonal, and drops what it finds there.
  template <bool Forward>
  static HWY_INLINE V dots(const T* a, Index ld, const T* x, Index count) {
    const Index rest = count & (width - 1);
    typename Square<T, width>::Lines sums;
    const Index ragged = Forward ? count - rest : rest - width;
    const auto wanted = Forward ? hn::Lt(Vec::indices(), Vec::splat(static_cast<T>(rest)))
                                : hn::Ge(Vec::indices(), Vec::splat(static_cast<T>(width - rest)));
    const T* line = a + ragged;
    SHOAL_UNROLL for (int r = 0; r < width; ++r, step(line, ld)) {
      sums[r] = hn::IfThenElseZero(wanted, hn::Mul(Vec::load(line), Vec::load(x + ragged)));
    }
    for (Index k = Forward ? 0 : rest; k + width <= count; k += width) {
      line = a + k;
      SHOAL_UNROLL for (int r = 0; r < width; ++r, step(line, ld)) {
        sums[r] = hn::MulAdd(Vec::load(line), Vec::load(x + k), sums[r]);
      }
    }
    Square<T, width>::transpose(sums);
    SHOAL_UNROLL for (int half = width / 2; half > 0; half /= 2) {
      SHOAL_UNROLL for (int r = 0; r < half; ++r) { sums[r] = hn::Add(sums[r], sums[r + half]); }
    }
    return sums[0];
  }

  template <bool Forward, bool ByRows>
  static HWY_INLINE void solve_block(const T* a, Index ld, T* x, Index count, bool unit) {
    constexpr int direction = Forward ? 1 : -1;
    const Index first = Forward ? 0 : count - 1;
    a += first * (ld + 1);
    x += first;
    typename One::V solved[width];
    const T* lines[width];
    SHOAL_UNROLL for (int i = 0; i < width; ++i, step(a, direction * ld)) {
      if (i == count) {
        return;
      }
      lines[i] = a;
      solved[i] = One::load(x + direction * i);
      SHOAL_UNROLL for (int k = 0; k < i; ++k) {
        const T* const factor = ByRows ? a + direction * k : lines[k] + direction * i;
        solved[i] = hn::NegMulAdd(One::load(factor), solved[k], solved[i]);
      }
      if (!unit) {
        solved[i] = hn::Div(solved[i], One::load(a + direction * i));
      }
      One::store(solved[i], x + direction * i);
    }
  }
};

}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
