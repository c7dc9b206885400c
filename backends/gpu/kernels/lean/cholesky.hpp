#pragma once

#include "gpu/kernels/lean/worker.hpp"
#include "gpu/kernels/reciprocal.hpp"

// NOLINTBEGIN(*-c-arrays)
namespace shoal::gpu::lean {

/// A crew factorises the lower triangle of its tile, and spoils the upper one. Each thread has
/// every `width`th row in registers. After `group` steps the rest of the matrix has moved to the
/// left by as much, and up if that is a whole row of each thread, so that the same code serves for
/// the next.
template <class K, class Block>
class CrewCholesky {
  using T = typename K::Element;
  using R = RealOf<T>;
  static constexpr int width = K::crew_size;
  static constexpr int rows = K::each;
  static constexpr int pack = std::min(K::pack, width);
  static constexpr int group = rows > 1 ? width : std::min(width, 2 * std::max(pack, 2));

 public:
  SHOAL_DEVICE CrewCholesky(const Worker<K, Block>& worker, int n)
      : worker_(worker),
        row_(worker.crew.member()),
        corner_(worker.room().tiles),
        n_(n),
        left_(n) {}

  /// Returns the position from 1 of the first bad pivot, or 0.
  SHOAL_DEVICE int run() {
    SHOAL_DEVICE_UNROLL for (int r = 0; r < rows; ++r) {
      const int i = row_ + r * width;
      SHOAL_DEVICE_UNROLL for (int j = 0; j < (r + 1) * width; ++j) {
        a_[r][j] = worker_.read(corner_ + i + j * K::stride, worker_.holds && j <= i && i < n_);
      }
    }
    SHOAL_DEVICE_NO_UNROLL for (;; left_ -= group, corner_ += group * (K::stride + 1)) {
      SHOAL_DEVICE_UNROLL for (int k = 0; k + 1 < group; ++k) {
        step<false>(k);
        if (k + 1 >= left_) {
          return bad_;
        }
      }
      step<true>(group - 1);
      if (at_most(left_, K::order) <= group) {
        return bad_;
      }
      row_ -= rows > 1 ? 0 : group;
    }
  }

 private:
  template <bool Moves>
  SHOAL_DEVICE void step(int k) {
    const int done = n_ - left_;
    const R square = worker_.crew.broadcast(real_of(a_[0][k]), rows > 1 ? k : done + k);
    const Root<R> pivot = root_of_pivot(square, done + k, bad_);
    T* const column = corner_ + k * K::stride;
    T l[rows];
    SHOAL_DEVICE_UNROLL for (int r = 0; r < rows; ++r) {
      l[r] = times(pivot.reciprocal, a_[r][k]);
      if (r > 0 ? r * width < left_ : rows > 1 || row_ >= 0) {
        column[row_ + r * width] = either(r == 0 && row_ == k, number<T>(pivot.root), l[r]);
      }
    }
    worker_.crew.sync();
    if constexpr (rows == 1) {
      update_row<Moves ? group : 0>(k, column, l[0]);
    } else {
      update_rows<Moves ? 1 : 0>(k, column, l);
    }
  }

  // Conjugates the pack of step k's column at j into `beside`, unless the steps are past it.
  SHOAL_DEVICE void read_beside(int k, const T* column, int j, T (&beside)[K::order]) const {
    if (j + pack > k + 1) {
      const auto some = worker_.template read_pack<pack>(column + j, 0, pack);
      SHOAL_DEVICE_UNROLL for (int e = 0; e < pack; ++e) {
        beside[j + e] = conjugate_if(true, some.at[e]);
      }
    }
  }

  // It moves by so many columns.
  template <int Moves>
  SHOAL_DEVICE void update_row(int k, const T* column, T l) {
    T beside[K::order];
    SHOAL_DEVICE_UNROLL for (int first = Moves; first < K::order; first += pack) {
      if (first > 0 && first % group == 0 && first >= left_) {
        return;
      }
      read_beside(k, column, first, beside);
      SHOAL_DEVICE_UNROLL for (int j = first; j < first + pack; ++j) {
        if (j > k) {
          a_[0][j - Moves] = multiply_add(negated(l), beside[j], a_[0][j]);
        }
      }
    }
  }

  // They move by so many groups.
  template <int Moves>
  SHOAL_DEVICE void update_rows(int k, const T* column, const T (&l)[rows]) {
    T beside[K::order];
    SHOAL_DEVICE_UNROLL for (int r = Moves; r < rows; ++r) {
      if (r == 0 || r * width < left_) {
        SHOAL_DEVICE_UNROLL for (int j = r * width; j < (r + 1) * width; j += pack) {
          read_beside(k, column, j, beside);
        }
        SHOAL_DEVICE_UNROLL for (int j = k + 1; j < (r + 1) * width; ++j) {
          a_[r - Moves][j - Moves * width] = multiply_add(negated(l[r]), beside[j], a_[r][j]);
        }
      }
    }
  }

  const Worker<K, Block>& worker_;
  int row_;    // the first of this thread's, in what is left
  T* corner_;  // of what is left
  int n_;
  int left_;
  int bad_ = 0;
  T a_[rows][K::order];
};

}  // namespace shoal::gpu::lean
// NOLINTEND(*-c-arrays)
