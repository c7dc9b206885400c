#pragma once

#include "gpu/kernels/lean/worker.hpp"
#include "gpu/kernels/pivoting.hpp"

// NOLINTBEGIN(*-c-arrays)
namespace shoal::gpu::lean {

/// A crew factorises its tile. Each thread has every `width`th row in registers, and no row changes
/// places until the end. Meanwhile the tile holds the finished elements of each row side by side,
/// which is also how a pivot's row reaches the others. After `pack` steps the rows have moved to
/// the left by as much, so that the same code serves for the next.
template <class K, class Block>
class CrewLu {
  using T = typename K::Element;
  static constexpr int width = K::crew_size;
  static constexpr int rows = K::each;
  static constexpr int pack = K::pack;
  /// Loops over a row look for its end this often. A row's extra pack takes what goes past it.
  static constexpr int span = 2 * pack;

 public:
  SHOAL_DEVICE CrewLu(const Worker<K, Block>& worker, int m, int n)
      : worker_(worker),
        member_(worker.crew.member()),
        tile_(worker.room().tiles),
        m_(m),
        n_(n),
        steps_(m < n ? m : n),
        order_(member_, width, m) {}

  /// Returns the position from 1 of the first pivot that is 0, or 0.
  SHOAL_DEVICE int run() {
    SHOAL_DEVICE_UNROLL for (int r = 0; r < rows; ++r) {
      const int i = member_ + r * width;
      SHOAL_DEVICE_UNROLL for (int j = 0; j < K::order; ++j) {
        a_[r][j] = worker_.read(tile_ + i + j * K::stride, worker_.holds && i < m_ && j < n_);
      }
    }
    worker_.crew.sync();
    eliminate();
    put_in_order();
    return bad_;
  }

 private:
  SHOAL_DEVICE void eliminate() {
    SHOAL_DEVICE_NO_UNROLL for (int done = 0;; done += pack) {
      SHOAL_DEVICE_UNROLL for (int s = 0; s < pack; ++s) {
        step(done, s);
        if (done + s + 1 >= steps_ || (pack == K::order && s + 1 == pack)) {
          if (s + 1 < pack) {  // a tall matrix has rows left
            write_multipliers(done);
          }
          return;
        }
      }
    }
  }

  SHOAL_DEVICE void write_multipliers(int done) const {
    SHOAL_DEVICE_UNROLL for (int r = 0; r < rows; ++r) {
      if (order_.remains(r)) {
        worker_.write_pack(line(r) + done, a_[r]);
      }
    }
  }

  // Calls `visit(j)` for the packs from `first` on, at least of the first `count` columns.
  template <class Visit>
  static SHOAL_DEVICE void each_pack(int first, int count, const Visit& visit) {
    SHOAL_DEVICE_UNROLL for (int j = first; j < K::order; j += pack) {
      if (j > 0 && j % span == 0 && j >= count) {
        return;
      }
      visit(j);
    }
  }

  [[nodiscard]] SHOAL_DEVICE T* line(int r) const {
    return tile_ + (member_ + r * width) * K::stride;
  }

  SHOAL_DEVICE void step(int done, int s) {
    const int k = done + s;
    T l[rows];
    SHOAL_DEVICE_UNROLL for (int r = 0; r < rows; ++r) { l[r] = a_[r][s]; }
    const auto pivot = order_.choose(worker_.crew, k, l);
    each_pack(0, n_ - done, [&](int j) {
      SHOAL_DEVICE_UNROLL for (int r = 0; r < rows; ++r) {
        if (pivot.slot == member_ + r * width) {
          worker_.write_pack(line(r) + done + j, a_[r] + j);
        }
      }
    });
    if (member_ == 0) {
      worker_.room().pivots[k] = pivot.position;
    }
    worker_.crew.sync();

    const T* const u = tile_ + pivot.slot * K::stride + done;
    const auto head = worker_.read_pack(u, 0, pack);
    divide_by_pivot(l, head.at[s], k, bad_);
    SHOAL_DEVICE_UNROLL for (int r = 0; r < rows; ++r) {
      a_[r][s] = l[r];
      SHOAL_DEVICE_UNROLL for (int e = s + 1; e < pack; ++e) {
        a_[r][e] = multiply_add(negated(l[r]), head.at[e], a_[r][e]);
      }
    }
    if (s + 1 == pack) {
      write_multipliers(done);
    }
    const int moves = s + 1 == pack ? pack : 0;
    each_pack(pack, n_ - done, [&](int j) {
      const auto some = worker_.read_pack(u + j, 0, pack);
      SHOAL_DEVICE_UNROLL for (int r = 0; r < rows; ++r) {
        SHOAL_DEVICE_UNROLL for (int e = 0; e < pack; ++e) {
          a_[r][j + e - moves] = multiply_add(negated(l[r]), some.at[e], a_[r][j + e]);
        }
      }
    });
  }

  SHOAL_DEVICE void put_in_order() {
    Pack<T, pack> own[rows][K::order / pack];
    SHOAL_DEVICE_UNROLL for (int r = 0; r < rows; ++r) {
      SHOAL_DEVICE_UNROLL for (int j = 0; j < K::order; j += pack) {
        own[r][j / pack] = worker_.read_pack(line(r) + j, 0, member_ + r * width < m_ ? n_ - j : 0);
      }
    }
    worker_.crew.sync();
    each_pack(0, n_, [&](int j) {
      SHOAL_DEVICE_UNROLL for (int r = 0; r < rows; ++r) {
        SHOAL_DEVICE_UNROLL for (int e = 0; e < pack; ++e) {
          if (member_ + r * width < m_) {
            tile_[order_.position(r, steps_) + (j + e) * K::stride] = own[r][j / pack].at[e];
          }
        }
      }
    });
  }

  const Worker<K, Block>& worker_;
  int member_;
  T* tile_;
  int m_;
  int n_;
  int steps_;
  int bad_ = 0;
  RowOrder<rows, K::order> order_;
  T a_[rows][K::order];
};

}  // namespace shoal::gpu::lean
// NOLINTEND(*-c-arrays)
