// The solves for one real right-hand side, straight from the factors. Each of their elements is
// used once or twice, so a copy into slots would cost more than the solve.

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

/// A triangle is read along its contiguous lines, a block of them at a time. The items take turns,
/// so that their chains of divisions overlap.
template <class T>
class ColumnSolve {
  using Item = typename ColumnSystems<T>::Item;
  using One = Vector<T, 1>;
  static constexpr int block = 4;
  using Narrow = Vector<T, std::min(block, full_width<T>)>;

 public:
  static void run(const ColumnSystems<T>& systems) {
    const std::span<const Item> items = systems.items;
    const bool lu = !systems.cholesky;
    if (lu && !systems.transposed) {
      swap_rows(items, false);
    }
    const bool unit = lu && !systems.transposed;
    systems.by_rows ? sweep<true, true>(items, unit) : sweep<true, false>(items, unit);
    systems.by_rows == lu ? sweep<false, true>(items, systems.transposed)
                          : sweep<false, false>(items, systems.transposed);
    if (lu && systems.transposed) {
      swap_rows(items, true);
    }
  }

 private:
  static HWY_NOINLINE void swap_rows(std::span<const Item> items, bool backwards) {
    for (const Item& item : items) {
      for_each_swap(item.pivots, item.order, backwards,
                    [x = item.x](Index k, Index other) { std::swap(x[k], x[other]); });
    }
  }

  // What a block's lines hold beside its square is a whole number of blocks. So the short block
  // comes first where the lines are columns, and last where they are rows.
  template <bool Forward, bool ByRows>
  static HWY_NOINLINE void sweep(std::span<const Item> items, bool unit) {
    if constexpr (!ByRows) {
      take_short_blocks<Forward, ByRows>(items, unit);
    }
    Index most = 0;
    for (const Item& item : items) {
      most = std::max(most, item.order);
    }
    for (Index turn = 0; turn + block <= most; turn += block) {
      const auto each = [&](const auto& visit) HWY_ATTR __attribute__((always_inline)) {
        for (const Item& item : items) {
          if (turn + block <= item.order) {
            const Index done = turn + (ByRows ? 0 : item.order % block);
            visit(item, Forward ? done : item.order - done - block);
          }
        }
      };
      if (ByRows && turn > 0) {
        each([](const Item& item, Index first) HWY_ATTR { take_in<Forward, block>(item, first); });
      }
      each([unit](const Item& item, Index first)
               HWY_ATTR { solve_square<Forward, ByRows, block>(item, first, unit); });
      if (!ByRows && turn + 2 * block <= most) {
        each([](const Item& item, Index first) HWY_ATTR { pass_on<Forward, block>(item, first); });
      }
    }
    if constexpr (ByRows) {
      take_short_blocks<Forward, ByRows>(items, unit);
    }
  }

  template <bool Forward, bool ByRows>
  static HWY_INLINE void take_short_blocks(std::span<const Item> items, bool unit) {
    for (const Item& item : items) {
      switch (item.order % block) {
        case 1: take_short_block<Forward, ByRows, 1>(item, unit); break;
        case 2: take_short_block<Forward, ByRows, 2>(item, unit); break;
        case 3: take_short_block<Forward, ByRows, 3>(item, unit); break;
        default: break;
      }
    }
  }

  template <bool Forward, bool ByRows, int Count>
  static HWY_INLINE void take_short_block(const Item& item, bool unit) {
    const Index first = Forward != ByRows ? 0 : item.order - Count;
    if (ByRows && item.order > Count) {
      take_in<Forward, Count>(item, first);
    }
    solve_square<Forward, ByRows, Count>(item, first, unit);
    if constexpr (!ByRows) {
      pass_on<Forward, Count>(item, first);
    }
  }

  template <bool Forward, bool ByRows, int Count>
  static HWY_INLINE void solve_square(const Item& item, Index first, bool unit) {
    const Index ld = item.ld;
    const T* const a = item.factors + first * (ld + 1);
    T* const x = item.x + first;
    typename One::V solved[Count];
    SHOAL_UNROLL for (int done = 0; done < Count; ++done) {
      const int i = Forward ? done : Count - 1 - done;
      solved[i] = One::load(x + i);
      SHOAL_UNROLL for (int before = 0; before < done; ++before) {
        const int k = Forward ? before : Count - 1 - before;
        solved[i] = hn::NegMulAdd(One::load(ByRows ? a + i * ld + k : a + k * ld + i), solved[k],
                                  solved[i]);
      }
      if (!unit) {
        solved[i] = hn::Div(solved[i], One::load(a + i * ld + i));
      }
    }
    SHOAL_UNROLL for (int i = 0; i < Count; ++i) { One::store(solved[i], x + i); }
  }

  // Subtracts the solved elements [first, first + Count), times their columns, from those to come.
  template <bool Forward, int Count>
  static HWY_INLINE void pass_on(const Item& item, Index first) {
    const Index ld = item.ld;
    T* const x = item.x;
    const T* const a = item.factors + first * ld;
    Index i = Forward ? first + Count : 0;
    const Index end = Forward ? item.order : first;
    const auto subtract = [&]<class Vec>(Vec) HWY_ATTR __attribute__((always_inline)) {
      typename Vec::V solved[Count];
      SHOAL_UNROLL for (int k = 0; k < Count; ++k) { solved[k] = Vec::splat(x[first + k]); }
      for (; i + Vec::width <= end; i += Vec::width) {
        auto rest = Vec::load(x + i);
        SHOAL_UNROLL for (int k = 0; k < Count; ++k) {
          rest = hn::NegMulAdd(Vec::load(a + k * ld + i), solved[k], rest);
        }
        Vec::store(rest, x + i);
      }
    };
    if constexpr (full_width<T> > block) {
      subtract(Vector<T, 2 * block>{});
    }
    subtract(Narrow{});
  }

  // Subtracts from the elements [first, first + Count) their rows, times those that are solved.
  template <bool Forward, int Count>
  static HWY_INLINE void take_in(const Item& item, Index first) {
    constexpr int width = Narrow::width;
    const Index ld = item.ld;
    T* const x = item.x;
    const T* const a = item.factors + first * ld;
    typename Square<T, width>::Lines sums[block / width];
    SHOAL_UNROLL for (int k = 0; k < block; ++k) { sums[k / width][k % width] = Narrow::zero(); }
    for (Index i = Forward ? 0 : first + Count, end = Forward ? first : item.order; i < end;
         i += width) {
      const auto solved = Narrow::load(x + i);
      SHOAL_UNROLL for (int k = 0; k < Count; ++k) {
        auto& sum = sums[k / width][k % width];
        sum = hn::MulAdd(Narrow::load(a + k * ld + i), solved, sum);
      }
    }
    T totals[block];
    SHOAL_UNROLL for (int part = 0; part < block / width; ++part) {
      Square<T, width>::transpose(sums[part]);
      SHOAL_UNROLL for (int half = width / 2; half > 0; half /= 2) {
        SHOAL_UNROLL for (int k = 0; k < half; ++k) {
          sums[part][k] = hn::Add(sums[part][k], sums[part][k + half]);
        }
      }
      T* const own = x + first + part * width;
      Count == block ? Narrow::store(hn::Sub(Narrow::load(own), sums[part][0]), own)
                     : Narrow::store(sums[part][0], totals + part * width);
    }
    SHOAL_UNROLL for (int k = 0; k < Count % block; ++k) { x[first + k] -= totals[k]; }
  }
};

template <class T>
constexpr auto column_solver() {
  if constexpr (detail::is_complex<T>) {
    return nullptr;
  } else {
    return &ColumnSolve<T>::run;
  }
}

}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
