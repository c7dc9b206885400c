#pragma once

#include "gpu/kernels/lean/worker.hpp"
#include "gpu/kernels/reciprocal.hpp"

// NOLINTBEGIN(*-c-arrays)
namespace shoal::gpu::lean {

/// A crew factorises the lower triangle of its tile, and spoils the upper one. Each thread has
/// every `width`th row in registers. After `width` steps the rest of the matrix has moved up and to
/// the left by one block, so that the same code serves for the next.
template <class K, class Block>
class CrewCholesky {
  using T = typename K::Element;
  using R = RealOf<T>;
  static constexpr int width = K::crew_size;
  static constexpr int rows = K::each;
  static constexpr int pack = std::min(K::pack, width);

 public:
  SHOAL_DEVICE CrewCholesky(const Worker<K, Block>& worker, int n)
      : worker_(worker), member_(worker.crew.member()), corner_(worker.room().tiles), left_(n) {}

  /// Returns the position from 1 of the first bad pivot, or 0.
  SHOAL_DEVICE int run() {
    SHOAL_DEVICE_UNROLL for (int r = 0; r < rows; ++r) {
      const int i = member_ + r * width;
      SHOAL_DEVICE_UNROLL for (int j = 0; j < (r + 1) * width; ++j) {
        a_[r][j] = worker_.read(corner_ + i + j * K::stride, worker_.holds && j <= i && i < left_);
      }
    }
    const int n = left_;
    int bad = 0;
    SHOAL_DEVICE_NO_UNROLL for (;; left_ -= width, corner_ += width * (K::stride + 1)) {
      SHOAL_DEVICE_UNROLL for (int k = 0; k < width; ++k) {
        const R square = worker_.crew.broadcast(real_of(a_[0][k]), k);
        step(k, root_of_pivot(square, n - left_ + k, bad));
        if (k + 1 >= left_ || (rows == 1 && k + 1 == width)) {
          return bad;
        }
      }
    }
  }

 private:
  SHOAL_DEVICE void step(int k, Root<R> pivot) {
    T* const column = corner_ + k * K::stride;
    T l[rows];
    SHOAL_DEVICE_UNROLL for (int r = 0; r < rows; ++r) {
      l[r] = times(pivot.reciprocal, a_[r][k]);
      if (r == 0 || r * width < left_) {
        column[member_ + r * width] = r == 0 && member_ == k ? number<T>(pivot.root) : l[r];
      }
    }
    worker_.crew.sync();

    const int moves = k + 1 == width ? 1 : 0;
    T beside[rows * width];
    SHOAL_DEVICE_UNROLL for (int r = moves; r < rows; ++r) {
      if (r > 0 && r * width >= left_) {
        return;
      }
      SHOAL_DEVICE_UNROLL for (int j = r * width; j < (r + 1) * width; j += pack) {
        if (j + pack > k + 1) {
          const auto some = worker_.template read_pack<pack>(column + j, 0, pack);
          SHOAL_DEVICE_UNROLL for (int e = 0; e < pack; ++e) {
            beside[j + e] = conjugate_if(true, some.at[e]);
          }
        }
      }
      SHOAL_DEVICE_UNROLL for (int j = k + 1; j < (r + 1) * width; ++j) {
        a_[r - moves][j - moves * width] = multiply_add(negated(l[r]), beside[j], a_[r][j]);
      }
    }
  }

  const Worker<K, Block>& worker_;
  int member_;
  T* corner_;  // of what is left
  int left_;   // its order
  T a_[rows][rows * width];
};

}  // namespace shoal::gpu::lean
// NOLINTEND(*-c-arrays)
