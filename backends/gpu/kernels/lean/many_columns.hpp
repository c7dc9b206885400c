#pragma once

#include "gpu/kernels/lean/worker.hpp"
#include "gpu/kernels/reciprocal.hpp"

// NOLINTBEGIN(*-c-arrays)
namespace shoal::gpu::lean {

/// A crew substitutes, or multiplies by a triangle. Each thread has every `width`th column of X in
/// registers. It finishes `pack` rows at a time, and moves the others up by as much, so that the
/// same code serves for the next. The triangle is followed exactly, so no zero meets an infinity.
template <class K, class Block>
class ManyColumns {
  using T = typename K::Element;
  static constexpr int width = K::crew_size;
  static constexpr int cols = K::each;
  static constexpr int pack = K::pack;

 public:
  SHOAL_DEVICE ManyColumns(const Worker<K, Block>& worker, const Sizes& sizes)
      : worker_(worker),
        sizes_(sizes),
        member_(worker.crew.member()),
        tile_(worker.room().tiles),
        m_(worker.holds ? sizes.m : 0) {}

  /// `diagonal` has every `width`th element.
  SHOAL_DEVICE void run(const Arguments& args, T alpha, const T (&diagonal)[cols]) {
    const bool multiplies = !K::factorises && !args.solves;
    SHOAL_DEVICE_UNROLL for (int r = 0; r < cols; ++r) {
      worker_.room().divisors[member_ + r * width] =
          multiplies ? Divisor<T>{diagonal[r], 1} : Divisor<T>::of(diagonal[r]);
    }
    if (args.has_two_triangles) {
      complete_upper_triangle(args.cholesky);
    }
    worker_.crew.sync();
    sweep<true>(alpha, sizes_.has(Sizes::unit_lower), false, multiplies);
    if (args.has_two_triangles) {
      sweep<false>(alpha, sizes_.has(Sizes::unit_upper), args.cholesky, false);
    }
  }

 private:
  // The way back starts at the last pack, whose columns past the item must add nothing.
  SHOAL_DEVICE void complete_upper_triangle(bool from_lower) const {
    SHOAL_DEVICE_NO_UNROLL for (int j = from_lower ? 1 : sizes_.m; j < sizes_.m || j % pack != 0;
                                ++j) {
      SHOAL_DEVICE_UNROLL for (int r = 0; r < cols; ++r) {
        if (const int i = member_ + r * width; i < j) {
          tile_[i + j * K::stride] = j < m_ ? conjugate_if(true, tile_[j + i * K::stride]) : T{};
        }
      }
    }
  }

  [[nodiscard]] SHOAL_DEVICE T* column(int c) const {
    return K::x_of(worker_.room()) + (member_ + c * width) * K::stride;
  }
  [[nodiscard]] SHOAL_DEVICE Pack<T, pack> read_rows(int c, int top) const {
    return worker_.read_pack(column(c) + top, 0, member_ + c * width < sizes_.n ? m_ - top : 0);
  }

  // `adjoint` says that the diagonal is that of the other triangle.
  template <bool Forwards>
  SHOAL_DEVICE void sweep(T alpha, bool unit, bool adjoint, bool multiplies) {
    constexpr int onwards = Forwards ? pack : -pack;
    int top = Forwards ? 0 : (sizes_.m - 1) & -pack;
    SHOAL_DEVICE_UNROLL for (int i = 0; i < K::order; i += pack) {
      SHOAL_DEVICE_UNROLL for (int c = 0; c < cols; ++c) {
        const auto given = read_rows(c, Forwards ? i : top > i ? top - i : 0);
        SHOAL_DEVICE_UNROLL for (int e = 0; e < pack; ++e) {
          x_[c][i + e] = !Forwards ? given.at[e] : multiplies ? T{} : scaled(alpha, given.at[e]);
        }
      }
    }
    SHOAL_DEVICE_NO_UNROLL for (;; top += onwards) {
      T taken[cols][pack];  // what these rows take from the others, times the triangle
      multiplies ? multiply_pack(top, alpha, unit, taken)
                 : solve_pack<Forwards>(top, unit, adjoint, taken);
      SHOAL_DEVICE_UNROLL for (int c = 0; c < cols; ++c) {
        worker_.write_pack(column(c) + top, x_[c]);
      }
      const int left = Forwards ? sizes_.m - top : top + 1;
      if (at_most(left, K::order) <= pack) {
        return;
      }
      SHOAL_DEVICE_UNROLL for (int i = pack; i < K::order; i += pack) {
        if (i > pack && i >= left) {
          break;
        }
        update_pack(top, Forwards ? top + i : top - i, i, taken);
      }
    }
  }

  template <bool Forwards>
  SHOAL_DEVICE void solve_pack(int top, bool unit, bool adjoint, T (&taken)[cols][pack]) {
    SHOAL_DEVICE_UNROLL for (int turn = 0; turn < pack; ++turn) {
      const int s = Forwards ? turn : pack - 1 - turn;
      Divisor<T> divisor = worker_.room().divisors[top + s];
      divisor.reciprocal = conjugate_if(adjoint, divisor.reciprocal);
      SHOAL_DEVICE_UNROLL for (int c = 0; c < cols; ++c) {
        x_[c][s] = unit ? x_[c][s] : divisor.divide(x_[c][s]);
        taken[c][s] = Forwards || top + s < sizes_.m ? x_[c][s] : T{};
      }
      take_within_pack<Forwards>(top, s, taken);
    }
  }

  SHOAL_DEVICE void multiply_pack(int top, T alpha, bool unit, T (&taken)[cols][pack]) {
    SHOAL_DEVICE_UNROLL for (int c = 0; c < cols; ++c) {
      const auto given = read_rows(c, top);
      SHOAL_DEVICE_UNROLL for (int s = 0; s < pack; ++s) {
        const T value = scaled(alpha, given.at[s]);
        const T diagonal = worker_.room().divisors[top + s].reciprocal;
        x_[c][s] = plus(x_[c][s], unit ? value : scaled(diagonal, value));
        taken[c][s] = negated(value);
      }
    }
    SHOAL_DEVICE_UNROLL for (int s = 0; s < pack; ++s) { take_within_pack<true>(top, s, taken); }
  }

  template <bool Forwards>
  SHOAL_DEVICE void take_within_pack(int top, int s, const T (&taken)[cols][pack]) {
    const int first = Forwards ? s + 1 : 0;
    const int end = Forwards ? pack : s;
    if (first < end) {
      const auto factors = worker_.read_pack(tile_ + top + (top + s) * K::stride, first,
                                             m_ - top < end ? m_ - top : end);
      SHOAL_DEVICE_UNROLL for (int c = 0; c < cols; ++c) {
        SHOAL_DEVICE_UNROLL for (int e = first; e < end; ++e) {
          x_[c][e] = multiply_add(negated(factors.at[e]), taken[c][s], x_[c][e]);
        }
      }
    }
  }

  // The rows from `row` on are at `i` in the registers.
  SHOAL_DEVICE void update_pack(int top, int row, int i, const T (&taken)[cols][pack]) {
    SHOAL_DEVICE_UNROLL for (int s = 0; s < pack; ++s) {
      const auto factors = worker_.read_pack(tile_ + row + (top + s) * K::stride, 0, m_ - row);
      SHOAL_DEVICE_UNROLL for (int c = 0; c < cols; ++c) {
        SHOAL_DEVICE_UNROLL for (int e = 0; e < pack; ++e) {
          x_[c][i + e - pack] =
              multiply_add(negated(factors.at[e]), taken[c][s], x_[c][i + e - (s == 0 ? 0 : pack)]);
        }
      }
    }
  }

  const Worker<K, Block>& worker_;
  const Sizes& sizes_;
  int member_;
  T* tile_;
  int m_;  // the rows that are wanted
  T x_[cols][K::order];
};

}  // namespace shoal::gpu::lean
// NOLINTEND(*-c-arrays)
