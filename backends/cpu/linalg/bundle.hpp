#pragma once

#include "cpu/simd/kernel_set.hpp"

#include <array>
#include <cstdint>

// The kernels that give each item one lane of a vector. A factorisation is a chain of dependent
// steps, which one small matrix cannot spread over a vector, but as many matrices as lanes can.
namespace shoal::cpu {

/// One matrix in each lane. Their sizes may differ; the largest sets the cost.
template <class T>
struct LaneMatrices {
  template <class Value>
  using Each = std::array<Value, max_lanes>;

  /// They are read in *lines*: columns, or rows if `by_rows`.
  bool by_rows;
  bool contiguous;  ///< Whether `along` is 1 in every lane.
  bool packed;      ///< Whether, besides, all are alike and have no gaps.
  Each<T*> data;
  Each<Index> lines;
  Each<Index> length;
  Each<Index> along;
  Each<Index> across;
  Index least_lines;
  Index least_length;
  Index most_lines;
  Index most_length;

  /// Lane 0 comes first.
  void describe(int lane, Index rows, Index cols, const math::Layout& layout) {
    if (lane == 0) {
      by_rows = layout.row_stride != 1 && (layout.col_stride == 1 || rows == 1);
    }
    lines[lane] = by_rows ? rows : cols;
    length[lane] = by_rows ? cols : rows;
    along[lane] = by_rows ? layout.col_stride : layout.row_stride;
    across[lane] = by_rows ? layout.row_stride : layout.col_stride;
    contiguous = (lane == 0 || contiguous) && (along[lane] == 1 || length[lane] <= 1);
    packed = (lane == 0 || packed) && contiguous && across[lane] == length[lane] &&
             lines[lane] == lines[0] && length[lane] == length[0];
    least_lines = lane == 0 ? lines[0] : std::min(least_lines, lines[lane]);
    least_length = lane == 0 ? length[0] : std::min(least_length, length[lane]);
    most_lines = lane == 0 ? lines[0] : std::max(most_lines, lines[lane]);
    most_length = lane == 0 ? length[0] : std::max(most_length, length[lane]);
  }

  [[nodiscard]] Index rows(int lane) const { return by_rows ? lines[lane] : length[lane]; }
  [[nodiscard]] Index cols(int lane) const { return by_rows ? length[lane] : lines[lane]; }
  [[nodiscard]] Index most_rows() const { return by_rows ? most_lines : most_length; }
  [[nodiscard]] Index most_cols() const { return by_rows ? most_length : most_lines; }
};

/// The side of the blocks that the kernels work in, and pad their copies to.
inline constexpr Index lane_block = 4;

/// The stride between the rows of a copy. It is odd, to spread a column over the cache's sets.
constexpr Index lane_pitch(Index cols) { return round_up(cols, lane_block) + 1; }
constexpr Index lane_room(Index rows, Index cols) {
  return round_up(rows, lane_block) * lane_pitch(cols);
}

/// As many items as there are lanes; one that is short of items repeats its last.
template <class T>
struct Bundle {
  LaneMatrices<T> x;
  LaneMatrices<T> factors;  ///< Of a solve.
  std::array<std::int32_t*, max_lanes> pivots;
  std::array<std::int32_t, max_lanes> info;  ///< What a factorisation found.
  /// Aligned, with `lanes` elements for each of the `lane_room` of X and of the factors.
  T* room;
  int count;  ///< Without those repeats.
  bool transposed;
  bool conjugate;  ///< Whether the factors are.
  bool inverts;
  /// Whether LU's `info` is to name the first pivot that may be lost, for the caller to look at.
  bool screens_pivots;
};

/// Calls `swap(k, other)` for the steps of one item's solve, in order. A pivot that is not a row
/// swaps nothing.
template <class Swap>
[[gnu::always_inline]] inline void for_each_swap(const std::int32_t* pivots, Index rows,
                                                 bool backwards, const Swap& swap) {
  const Index direction = backwards ? -1 : 1;
  for (Index left = rows, k = backwards ? rows - 1 : 0; left > 0; --left, k += direction) {
    const Index other = static_cast<std::uint32_t>(pivots[k]);
    swap(k, other < rows ? other : k);
  }
}

template <class T>
struct LaneSet {
  int lanes;
  /// In the order of `Lapack::Action`.
  std::array<void (*)(Bundle<T>&), 4> kernels;
  /// The swaps of one item whose rows are `pitch` elements, a whole number of vectors.
  void (*swap_rows)(T* x, Index rows, Index pitch, const std::int32_t* pivots, bool backwards);
};

template <class T>
const LaneSet<T>* lane_set(Isa isa);

}  // namespace shoal::cpu
