// Cholesky and LU with one item in each slot. Both go by panels of `bundle_block` columns, and
// bring a panel up to date only when its turn comes, so that most of the arithmetic is in register
// tiles.

#if defined(SHOAL_CPU_BUNDLE_FACTORISE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_CPU_BUNDLE_FACTORISE_INL
#undef SHOAL_CPU_BUNDLE_FACTORISE_INL
#else
#define SHOAL_CPU_BUNDLE_FACTORISE_INL
#endif

#include "cpu/linalg/bundle_grid-inl.hpp"
#include "support/math/pivots.hpp"

#include <algorithm>
#include <limits>

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {

/// Subtracts from the block at (row, col) the product of the first `depth` columns of its rows with
/// the first `depth` rows of its columns or, for Cholesky, with the adjoint that stands for those.
template <bool Cholesky, class T>
HWY_INLINE void update_block(const Grid<T>& grid, Index row, Index col, Index depth) {
  using N = Numbers<T>;
  constexpr int slots = N::slots;
  constexpr int sums = vector_registers / (N::complex ? 4 : 2);
  constexpr int height = sums >= 16 ? 4 : 2;
  constexpr int width = sums / height;
  const Index down = grid.down;
  _Pragma("GCC unroll 1") for (Index i = row; i < row + bundle_block; i += height) {
    _Pragma("GCC unroll 1") for (Index j = col; j < col + bundle_block; j += width) {
      T* const corner = hidden(grid.at(i, j));
      N tile[height][width];
      SHOAL_UNROLL for (int r = 0; r < height; ++r) {
        SHOAL_UNROLL for (int c = 0; c < width; ++c) {
          tile[r][c] = N::load(corner + r * down + c * slots);
        }
      }
      const T* left = grid.at(i, 0);
      const T* right = Cholesky ? grid.at(j, 0) : grid.at(0, j);
      for (Index k = depth; k > 0; --k, step(left, slots), step(right, Cholesky ? slots : down)) {
        N a[height];
        SHOAL_UNROLL for (int r = 0; r < height; ++r) { a[r] = N::load(left + r * down); }
        SHOAL_UNROLL for (int c = 0; c < width; ++c) {
          const N b = N::load(right + c * (Cholesky ? down : slots));
          SHOAL_UNROLL for (int r = 0; r < height; ++r) {
            tile[r][c].template subtract<Cholesky>(a[r], b);
          }
        }
      }
      T* to = hidden(corner);
      SHOAL_UNROLL for (int r = 0; r < height; ++r, step(to, down)) {
        SHOAL_UNROLL for (int c = 0; c < width; ++c) { tile[r][c].store(to + c * slots); }
      }
    }
  }
}

/// Each slot's first bad pivot.
template <class T>
class Verdicts {
  using N = Numbers<T>;
  using Vec = typename N::Vec;

 public:
  HWY_INLINE Verdicts() : first_(Vec::splat(none)), position_(Vec::zero()) {}

  /// Once for each step, in order.
  HWY_INLINE void note(typename N::Mask good) {
    position_ = hn::Add(position_, Vec::splat(1));
    first_ = hn::Min(first_, hn::IfThenElse(good, first_, position_));
  }

  /// The steps past the end of a slot's own matrix met only padding.
  HWY_INLINE void report(Bundle<T>& bundle) const {
    typename N::Real first[N::slots];
    Vec::store(first_, first);
    for (int slot = 0; slot < N::slots; ++slot) {
      const auto position = static_cast<std::int32_t>(first[slot]);
      bundle.info[slot] =
          position > std::min(bundle.x.lines[slot], bundle.x.length[slot]) ? 0 : position;
    }
  }

 private:
  static constexpr typename N::Real none = 0x1p24;
  typename N::V first_;
  typename N::V position_;
};

template <class T>
class BundleCholesky {
  using N = Numbers<T>;
  using Vec = typename N::Vec;
  using V = typename N::V;
  static constexpr int slots = N::slots;
  static constexpr int block = bundle_block;

 public:
  static void run(Bundle<T>& bundle) {
    const Grid<T> grid(bundle.room, bundle.x);
    // A panel that lies in columns comes in and goes out while it is in the nearest cache.
    const bool by_panels = !bundle.x.by_rows && grid.rows > 32;
    grid.pad(bundle.x, true);
    Verdicts<T> verdicts;
    for (Index col = 0; col < grid.cols; col += block) {
      const Index end = std::min(col + block, grid.cols);
      if (by_panels || col == 0) {
        Grid<T>::template move<true>(grid, bundle.x, true, col, by_panels ? end : grid.cols);
      }
      for (int i = 0; col > 0 && i < block - 1; ++i) {  // leftovers might be slow subnormals
        grid.clear(col + i, col + i + 1, col + i + 1, col + block);
      }
      for (Index row = col; col > 0 && row < grid.rows; row += block) {
        update_block<true>(grid, row, col, col);
      }
      factorise_panel(grid, col, verdicts);
      if (by_panels || end == grid.cols) {
        Grid<T>::template move<false>(grid, bundle.x, true, by_panels ? col : 0, end);
      }
    }
    verdicts.report(bundle);
  }

 private:
  // The reciprocal of a root can neither overflow nor be subnormal.
  static HWY_INLINE void factorise_panel(const Grid<T>& grid, Index col, Verdicts<T>& verdicts) {
    N diagonal[block][block];
    V reciprocals[block];
    const auto eliminate = [&](T* row, int count, N(&values)[block]) HWY_ATTR {
      SHOAL_UNROLL for (int c = 0; c < block; ++c) {
        if (c < count) {
          values[c] = N::load(row + c * slots);
          SHOAL_UNROLL for (int k = 0; k < c; ++k) {
            values[c].template subtract<true>(values[k], diagonal[c][k]);
          }
          values[c] = values[c].times(reciprocals[c]);
          values[c].store(row + c * slots);
        }
      }
    };
    T* row = grid.at(col, col);
    SHOAL_UNROLL for (int r = 0; r < block; ++r, step(row, grid.down)) {
      if (col + r == grid.rows) {
        return;
      }
      eliminate(row, r, diagonal[r]);
      N rest = N::load(row + r * slots);
      SHOAL_UNROLL for (int k = 0; k < r; ++k) {
        rest.template subtract<true>(diagonal[r][k], diagonal[r][k]);
      }
      verdicts.note(hn::Gt(rest.re, Vec::zero()));
      const V root = hn::Sqrt(rest.re);
      N::of(root).store(row + r * slots);
      reciprocals[r] = hn::Div(Vec::splat(1), root);
    }
    for (Index i = col + block; i < grid.rows; ++i, step(row, grid.down)) {
      N values[block];
      eliminate(row, block, values);
    }
  }
};

/// The padding stays 0 or becomes NaN, and neither is larger than anything, so it is never a pivot.
template <class T>
class BundleLu {
  using N = Numbers<T>;
  using Real = typename N::Real;
  using Vec = typename N::Vec;
  using V = typename N::V;
  using Tag = typename Vec::Tag;
  static constexpr int slots = N::slots;
  static constexpr int block = bundle_block;

 public:
  static void run(Bundle<T>& bundle) {
    const Grid<T> grid(bundle.room, bundle.x);
    grid.load(bundle.x, false);
    const Index steps = std::min(grid.rows, grid.cols);
    Verdicts<T> verdicts;
    for (Index col = 0; col < steps; col += block) {
      for (Index row = col; col > 0 && row < grid.rows; row += block) {
        update_block<false>(grid, row, col, col);
      }
      Search search(grid.at(col, col), col);
      const T* below = grid.at(col + 1, col);
      for (Index i = col + 1; i < grid.rows; ++i, step(below, grid.down)) {
        search.consider(N::load(below));
      }
      eliminate<block - 1>(grid, col, steps, search, verdicts);
      for (Index j = col + block; j < grid.cols; j += block) {
        if (col > 0) {
          update_block<false>(grid, col, j, col);
        }
        finish_upper_block(grid, col, j);
      }
    }
    grid.store(bundle.x);
    bundle.screens_pivots ? screen_pivots(grid, bundle) : verdicts.report(bundle);
    for (int slot = 0; slot < slots; ++slot) {
      std::int32_t* const pivots = bundle.pivots[slot];
      const Index own = std::min(bundle.x.lines[slot], bundle.x.length[slot]);
      const T* from = grid.spare(0);
      for (Index k = 0; k < own; ++k, from += grid.down) {
        pivots[k] = static_cast<std::int32_t>(reinterpret_cast<const Real*>(from)[slot]);
      }
    }
  }

 private:
  // Finds the first of the largest, going down a column.
  struct Search {
    HWY_INLINE Search(const T* first, Index row)
        : largest(N::load(first).size()), at(Vec::splat(static_cast<Real>(row))), best(at) {}

    HWY_INLINE void consider(N value) {
      at = hn::Add(at, Vec::splat(1));
      best = hn::IfThenElse(hn::Gt(value.size(), largest), at, best);
      largest = hn::Max(value.size(), largest);
    }

    V largest;
    V at;
    V best;
  };

  // The search of step k once more, for complex numbers whose sizes have overflowed. It orders them
  // as `math::Magnitude` does.
  static HWY_NOINLINE void search_among_huge(const Grid<T> grid, Index k) {
    auto* const chosen = reinterpret_cast<Real*>(grid.spare(k));
    V best = Vec::load(chosen);
    V largest = Vec::zero();
    for (Index i = k; i < grid.rows; ++i) {
      const N value = N::load(grid.at(i, k));
      const V halves = value.times(Vec::splat(0.5)).size();
      const auto wins = hn::And(overflows(value.size()), hn::Gt(halves, largest));
      best = hn::IfThenElse(wins, Vec::splat(static_cast<Real>(i)), best);
      largest = hn::IfThenElse(wins, halves, largest);
    }
    Vec::store(best, chosen);
  }

  static HWY_INLINE typename N::Mask overflows(V size) {
    return hn::Gt(size, Vec::splat(std::numeric_limits<Real>::max()));
  }

  // Reports the first pivot that is not clear of the bound in `math::is_lost_pivot` by a factor
  // of two. An overflow or a NaN in the sum counts as not clear.
  static HWY_NOINLINE void screen_pivots(const Grid<T> grid, Bundle<T>& bundle) {
    const V gain = Vec::splat(1 / (2 * math::lost_pivot_ratio<Real>(grid.rows)));
    Verdicts<T> verdicts;
    for (Index k = 0; k < std::min(grid.rows, grid.cols); ++k) {
      V sum = Vec::zero();
      for (Index j = 0; j < k; ++j) {
        sum = hn::MulAdd(N::load(grid.at(k, j)).size(), N::load(grid.at(j, k)).size(), sum);
      }
      verdicts.note(hn::Gt(hn::Mul(N::load(grid.at(k, k)).size(), gain), sum));
    }
    verdicts.report(bundle);
  }

  // Where a reciprocal would overflow or be subnormal, it divides, and leaves 1 to multiply by.
  static HWY_NOINLINE void divide_unsafe(const Grid<T> grid, Index k) {
    const N pivot = N::load(grid.at(k, k));
    const auto divides = hn::AndNot(is_safe(pivot), hn::Gt(pivot.size(), Vec::zero()));
    for (Index i = k + 1; i < grid.rows; ++i) {
      const N value = N::load(grid.at(i, k));
      N::choose(divides, value.over(pivot), value).store(grid.at(i, k));
    }
  }

  static HWY_INLINE typename N::Mask is_safe(N pivot) {
    constexpr Real least = 4 * std::numeric_limits<Real>::min();
    return hn::And(hn::Ge(pivot.size(), Vec::splat(least)),
                   hn::Le(pivot.size(), Vec::splat(1 / least)));
  }

  // Step k, with `Rest` more columns in its panel, and then the steps of those.
  template <int Rest>
  static HWY_INLINE void eliminate(const Grid<T>& grid, Index k, Index steps, const Search& search,
                                   Verdicts<T>& verdicts) {
    Vec::store(search.best, reinterpret_cast<Real*>(grid.spare(k)));
    if (N::complex && !hn::AllFalse(Tag(), overflows(search.largest))) [[unlikely]] {
      search_among_huge(grid, k);
      Grid<T>::swap_rows(grid, k);
    } else if (!hn::AllTrue(Tag(), hn::Eq(search.best, Vec::splat(static_cast<Real>(k))))) {
      Grid<T>::swap_rows(grid, k);
    }
    T* row = grid.at(k, k);
    const N pivot = N::load(row);
    verdicts.note(hn::Not(hn::Eq(pivot.size(), Vec::zero())));
    if (k + 1 == grid.rows) {
      return;
    }
    const N one = N::of(Vec::splat(1));
    N reciprocal = one.over(pivot);
    if (!hn::AllTrue(Tag(), is_safe(pivot))) {
      divide_unsafe(grid, k);
      reciprocal = N::choose(is_safe(pivot), reciprocal, one);
    }
    N upper[block];
    SHOAL_UNROLL for (int c = 1; c <= Rest; ++c) { upper[c] = N::load(row + c * slots); }
    const auto next_row = [&]() HWY_ATTR {
      step(row, grid.down);
      const N multiplier = N::load(row).times(reciprocal);
      multiplier.store(row);
      N value = multiplier;
      SHOAL_UNROLL for (int c = Rest; c >= 1; --c) {
        value = N::load(row + c * slots);
        value.subtract(multiplier, upper[c]);
        value.store(row + c * slots);
      }
      return value;
    };
    next_row();
    Search next(row + (Rest > 0 ? slots : 0), k + 1);
    for (Index i = k + 2; i < grid.rows; ++i) {
      next.consider(next_row());
    }
    if constexpr (Rest > 0) {
      if (k + 1 < steps) {
        eliminate<Rest - 1>(grid, k + 1, steps, next, verdicts);
      }
    }
  }

  // Solves with the panel's unit triangle.
  static HWY_INLINE void finish_upper_block(const Grid<T>& grid, Index row, Index col) {
    const T* const triangle = hidden(grid.at(row, row));
    T* column = grid.at(row, col);
    for (int c = 0; c < block; ++c, step(column, slots)) {
      N values[block];
      SHOAL_UNROLL for (int r = 0; r < block; ++r) {
        values[r] = N::load(column + r * grid.down);
        SHOAL_UNROLL for (int k = 0; k < r; ++k) {
          values[r].subtract(N::load(triangle + r * grid.down + k * slots), values[k]);
        }
        if (r > 0) {
          values[r].store(column + r * grid.down);
        }
      }
    }
  }
};

}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
