#pragma once

#include "cpu/simd/kernel_set.hpp"

#include <array>
#include <cstdint>
#include <span>

// The kernels that give each item one slot of a vector. A factorisation is a chain of dependent
// steps, which one small matrix cannot spread over a vector, but as many matrices as slots can.
namespace shoal::cpu {

/// One matrix in each slot. Their sizes may differ; the largest sets the cost.
template <class T>
struct BundleMatrices {
  template <class Value>
  using Each = std::array<Value, max_slots>;

  /// They are read in *lines*: columns, or rows if `by_rows`.
  bool by_rows;
  bool contiguous;  ///< Whether `along` is 1 in every slot.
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

  /// Slot 0 comes first.
  void describe(int slot, Index rows, Index cols, const math::Layout& layout) {
    if (slot == 0) {
      by_rows = layout.row_stride != 1 && (layout.col_stride == 1 || rows == 1);
    }
    lines[slot] = by_rows ? rows : cols;
    length[slot] = by_rows ? cols : rows;
    along[slot] = by_rows ? layout.col_stride : layout.row_stride;
    across[slot] = by_rows ? layout.row_stride : layout.col_stride;
    contiguous = (slot == 0 || contiguous) && (along[slot] == 1 || length[slot] <= 1);
    packed = (slot == 0 || packed) && contiguous && across[slot] == length[slot] &&
             lines[slot] == lines[0] && length[slot] == length[0];
    least_lines = slot == 0 ? lines[0] : std::min(least_lines, lines[slot]);
    least_length = slot == 0 ? length[0] : std::min(least_length, length[slot]);
    most_lines = slot == 0 ? lines[0] : std::max(most_lines, lines[slot]);
    most_length = slot == 0 ? length[0] : std::max(most_length, length[slot]);
  }

  [[nodiscard]] Index rows(int slot) const { return by_rows ? lines[slot] : length[slot]; }
  [[nodiscard]] Index cols(int slot) const { return by_rows ? length[slot] : lines[slot]; }
  [[nodiscard]] Index most_rows() const { return by_rows ? most_lines : most_length; }
  [[nodiscard]] Index most_cols() const { return by_rows ? most_length : most_lines; }
};

/// The side of the blocks that the kernels work in, and pad their copies to.
inline constexpr Index bundle_block = 4;

/// The stride between the rows of a copy. It is odd, to spread a column over the cache's sets.
constexpr Index bundle_pitch(Index cols) { return round_up(cols, bundle_block) + 1; }
constexpr Index bundle_room(Index rows, Index cols) {
  return round_up(rows, bundle_block) * bundle_pitch(cols);
}

/// As many items as there are slots; one that is short of items repeats its last.
template <class T>
struct Bundle {
  BundleMatrices<T> x;
  BundleMatrices<T> factors;  ///< Of a solve.
  std::array<std::int32_t*, max_slots> pivots;
  std::array<std::int32_t, max_slots> info;  ///< What a factorisation found.
  /// Aligned, with `slots` elements for each of the `bundle_room` of X and of the factors.
  T* room;
  int count;  ///< Without those repeats.
  bool transposed;
  bool conjugate;  ///< Whether the factors are.
  bool inverts;
  /// Whether LU's `info` is to name the first pivot that may be lost, for the caller to look at.
  bool screens_pivots;
};

/// Some real systems of any orders, each with one contiguous right-hand side.
template <class T>
struct ColumnSystems {
  struct Item {
    const T* factors;
    Index order;
    Index ld;
    T* x;
    const std::int32_t* pivots;
  };

  std::span<const Item> items;
  bool by_rows;  ///< Whether the factors' contiguous lines are their rows.
  bool cholesky;
  bool transposed;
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
struct BundleSet {
  using Kernel = void (*)(Bundle<T>&);

  int slots;
  Kernel cholesky;
  Kernel lu;
  Kernel solve_cholesky;
  Kernel solve_lu;
  void (*solve_columns)(const ColumnSystems<T>&);  ///< Null if T is complex.
  /// The swaps of one item whose rows are `pitch` elements, a whole number of vectors.
  void (*swap_rows)(T* x, Index rows, Index pitch, const std::int32_t* pivots, bool backwards);
};

template <class T>
const BundleSet<T>* bundle_set(Isa isa);

}  // namespace shoal::cpu
