#pragma once

#include "gpu/kernels/lean/worker.hpp"
#include "gpu/kernels/reciprocal.hpp"

// NOLINTBEGIN(*-c-arrays)
namespace shoal::gpu::lean {

/// A crew substitutes for one column of X after another. Each thread has every `width`th row.
template <class K, class Block>
class FewColumns {
  using T = typename K::Element;
  static constexpr int width = K::crew_size;
  static constexpr int rows = K::each;

 public:
  SHOAL_DEVICE FewColumns(const Worker<K, Block>& worker, const Sizes& sizes)
      : worker_(worker),
        sizes_(sizes),
        member_(worker.crew.member()),
        m_(worker.holds ? sizes.m : 0) {}

  /// `diagonal` has an element for each of the thread's rows.
  SHOAL_DEVICE void run(const Arguments& args, T alpha, const T (&diagonal)[rows]) {
    SHOAL_DEVICE_UNROLL for (int r = 0; r < rows; ++r) {
      divisors_[r] = Divisor<T>::of(diagonal[r]);
    }
    T* column = K::x_of(worker_.room()) + member_;
    SHOAL_DEVICE_NO_UNROLL for (int j = 0;; ++j) {
      SHOAL_DEVICE_UNROLL for (int r = 0; r < rows; ++r) {
        x_[r] = scaled(alpha, worker_.read(column + r * width, member_ + r * width < m_));
      }
      sweep<true, false>(sizes_.has(Sizes::unit_lower));
      if (args.has_two_triangles) {
        args.cholesky ? sweep<false, true>(false)
                      : sweep<false, false>(sizes_.has(Sizes::unit_upper));
      }
      SHOAL_DEVICE_UNROLL for (int r = 0; r < rows; ++r) { column[r * width] = x_[r]; }
      if (K::columns == 1 || j + 1 >= sizes_.n) {
        return;
      }
      column += K::stride;
    }
  }

 private:
  // With `Adjoint`, the upper triangle is read from the lower.
  template <bool Forwards, bool Adjoint>
  SHOAL_DEVICE void sweep(bool unit) {
    constexpr int down = Adjoint ? K::stride : 1;
    constexpr int across = Adjoint ? 1 : K::stride;
    const T* const own = worker_.room().tiles + member_ * down;
    SHOAL_DEVICE_UNROLL for (int turn = 0; turn < rows; ++turn) {
      const int block = Forwards ? turn : rows - 1 - turn;
      if (block > 0 && block * width >= sizes_.m) {
        continue;
      }
      const Divisor<T> by{conjugate_if(Adjoint, divisors_[block].reciprocal),
                          divisors_[block].scale};
      const auto step = [&](int k) {
        const T solved = worker_.crew.broadcast(either(unit, x_[block], by.divide(x_[block])), k);
        x_[block] = either(member_ == k, solved, x_[block]);
        SHOAL_DEVICE_UNROLL for (int r = Forwards ? block : 0; r < (Forwards ? rows : block + 1);
                                 ++r) {
          const bool takes = r != block || (Forwards ? member_ > k : member_ < k);
          const T factor = worker_.read(own + r * width * down + (block * width + k) * across,
                                        takes && member_ + r * width < m_);
          x_[r] = either(takes, multiply_add(conjugate_if(Adjoint, factor), negated(solved), x_[r]),
                         x_[r]);
        }
      };
      const int count = at_most(sizes_.m - block * width, width);
      if constexpr (sizeof(T) == 4 && !K::factorises) {  // where instructions are scarce
        SHOAL_DEVICE_UNROLL for (int done = 0; done < width; ++done) {
          if (const int k = Forwards ? done : width - 1 - done; k == 0 || k < count) {
            step(k);
          }
        }
      } else {
        SHOAL_DEVICE_NO_UNROLL for (int done = 0; done < count; ++done) {
          step(Forwards ? done : count - 1 - done);
        }
      }
    }
  }

  const Worker<K, Block>& worker_;
  const Sizes& sizes_;
  int member_;
  int m_;  // the rows that are wanted
  Divisor<T> divisors_[rows];
  T x_[rows];
};

}  // namespace shoal::gpu::lean
// NOLINTEND(*-c-arrays)
