// The solves with one item in each slot, for too few right-hand sides to fill a vector.

#if defined(SHOAL_CPU_BUNDLE_SOLVE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_CPU_BUNDLE_SOLVE_INL
#undef SHOAL_CPU_BUNDLE_SOLVE_INL
#else
#define SHOAL_CPU_BUNDLE_SOLVE_INL
#endif

#include "cpu/linalg/bundle_grid-inl.hpp"

#include <utility>

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {

template <class T, bool Cholesky>
class BundleSolve {
  using N = Numbers<T>;
  using Real = typename N::Real;
  using Vec = typename N::Vec;
  using V = typename N::V;
  static constexpr int slots = N::slots;
  static constexpr int block = bundle_block;

 public:
  static void run(Bundle<T>& bundle) {
    const Grid<T> factors(bundle.room, bundle.factors);
    const Grid<T> x(factors.end(), bundle.x);
    factors.load(bundle.factors, Cholesky);
    if (bundle.inverts) {
      x.clear(0, 0, round_up(x.rows, block), x.cols);
      for (Index i = 0; i < x.rows; ++i) {
        N::of(Vec::splat(1)).store(x.at(i, i));
      }
    } else {
      x.load(bundle.x, false);
    }
    if (!Cholesky && !bundle.transposed) {
      swap_rows(bundle, x);
    }
    Real orders[slots];
    for (int slot = 0; slot < slots; ++slot) {
      orders[slot] = static_cast<Real>(bundle.x.rows(slot));
    }

    // conj(A) x = b is A conj(x) = conj(b).
    conjugate(x, bundle.conjugate);
    for (Index row = 0; row < x.rows; row += block) {
      for (Index j = 0; j < x.cols; ++j) {
        substitute<true>(factors, x, row, j, !Cholesky && !bundle.transposed, Vec::load(orders));
      }
    }
    for (Index row = round_up(x.rows, block) - block; row >= 0; row -= block) {
      for (Index j = 0; j < x.cols; ++j) {
        substitute<false>(factors, x, row, j, bundle.transposed, Vec::load(orders));
      }
    }
    conjugate(x, bundle.conjugate);
    if (Cholesky && bundle.inverts) {
      mirror(x);
    }

    if (!Cholesky && bundle.transposed) {
      swap_rows(bundle, x);
    }
    x.store(bundle.x);
  }

 private:
  static HWY_INLINE void conjugate(const Grid<T>& x, bool wanted) {
    for (Index i = 0; N::complex && wanted && i < x.rows; ++i) {
      for (Index j = 0; j < x.cols; ++j) {
        N::load(x.at(i, j)).conjugate().store(x.at(i, j));
      }
    }
  }

  // Makes X Hermitian, from its lower triangle.
  static HWY_INLINE void mirror(const Grid<T>& x) {
    for (Index i = 0; i < x.rows; ++i) {
      for (Index j = 0; j < i; ++j) {
        N::load(x.at(i, j)).conjugate().store(x.at(j, i));
      }
      if constexpr (N::complex) {
        N::of(N::load(x.at(i, i)).re).store(x.at(i, i));
      }
    }
  }

  static HWY_NOINLINE void swap_rows(const Bundle<T>& bundle, const Grid<T> x) {
    const Index reals = x.cols * (N::complex ? 2 : 1) * slots;
    for (int slot = 0; slot < slots; ++slot) {
      for_each_swap(bundle.pivots[slot], bundle.x.rows(slot), bundle.transposed,
                    [&](Index k, Index other) HWY_ATTR {
                      auto* const a = reinterpret_cast<Real*>(x.at(k, 0)) + slot;
                      auto* const b = reinterpret_cast<Real*>(x.at(other, 0)) + slot;
                      std::swap(*a, *b);
                      for (Index at = slots; at < reals; at += slots) {
                        std::swap(a[at], b[at]);
                      }
                    });
    }
  }

  // One block of rows in one column. Past a slot's own order the solution is set to 0, since the
  // padding's 0 / 0 would otherwise reach the rows above.
  template <bool Forward>
  static HWY_INLINE void substitute(const Grid<T>& factors, const Grid<T>& x, Index row, Index col,
                                    bool unit, V orders) {
    constexpr bool adjoint = Cholesky && !Forward;
    const Index down = adjoint ? slots : factors.down;
    const Index across = adjoint ? factors.down : slots;
    T* const own = x.at(row, col);
    N sums[block];
    SHOAL_UNROLL for (int r = 0; r < block; ++r) { sums[r] = N::load(own + r * x.down); }

    // The rows that were solved last come last, so that blocks overlap in time.
    const Index far = Forward ? 0 : x.rows - 1;
    const T* known = x.at(far, col);
    const T* factor = factors.at(0, 0) + row * down + far * across;
    for (Index left = Forward ? row : x.rows - row - block; left > 0; --left) {
      const N value = N::load(known);
      SHOAL_UNROLL for (int r = 0; r < block; ++r) {
        sums[r].template subtract<adjoint>(value, N::load(factor + r * down));
      }
      step(known, Forward ? x.down : -x.down);
      step(factor, Forward ? across : -across);
    }

    const T* const triangle = hidden(factors.at(row, row));
    SHOAL_UNROLL for (int done = 0; done < block; ++done) {
      const int k = Forward ? done : block - 1 - done;
      if (row + k >= x.rows) {
        continue;
      }
      const N diagonal = N::load(triangle + k * (down + across));
      const N value = N::choose(hn::Gt(orders, Vec::splat(static_cast<Real>(row + k))),
                                Cholesky ? sums[k].over(diagonal.re)
                                : unit   ? sums[k]
                                         : sums[k].over(diagonal),
                                N::of(Vec::zero()));
      value.store(own + k * x.down);
      SHOAL_UNROLL for (int r = 0; r < block; ++r) {
        if (Forward ? r > k : r < k) {
          sums[r].template subtract<adjoint>(value, N::load(triangle + r * down + k * across));
        }
      }
    }
  }
};

template <class T>
void swap_padded_rows(T* x, Index rows, Index pitch, const std::int32_t* pivots, bool backwards) {
  using Vec = Vector<T>;
  for_each_swap(pivots, rows, backwards, [=](Index k, Index other) HWY_ATTR {
    for (Index j = 0; j < pitch; j += Vec::width) {
      const auto own = Vec::load(x + k * pitch + j);
      Vec::store(Vec::load(x + other * pitch + j), x + k * pitch + j);
      Vec::store(own, x + other * pitch + j);
    }
  });
}

}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
