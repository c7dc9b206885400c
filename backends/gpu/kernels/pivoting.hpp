#pragma once

#include "gpu/kernels/reciprocal.hpp"
#include "gpu/kernels/team.hpp"

#include <bit>

// Partial pivoting for rows that stay in their threads' registers.
// NOLINTBEGIN(*-c-arrays)
namespace shoal::gpu {

/// A NaN counts as 0, so a column of them keeps its row.
template <class T>
SHOAL_DEVICE SizeOf<T> size_of_candidate(T value, bool competes) {
  using Size = SizeOf<T>;
  if constexpr (is_complex<T>) {
    const Size size = magnitude_of(value);
    return !competes ? Size{-1, 0} : size > Size{} ? size : Size{};
  } else {
    return !competes ? -1 : std::fabs(value) > 0 ? std::fabs(value) : 0;
  }
}

/// Where the swaps so far would have put each of a thread's rows. A row's *slot* is where it began.
template <int Rows, int Order>
class RowOrder {
 public:
  struct Pivot {
    int position;
    int slot;
  };

  /// Row r is `first + r * step`, if that is under `m`, which is at most `Order`.
  SHOAL_DEVICE RowOrder(int first, int step, int m) {
    SHOAL_DEVICE_UNROLL for (int r = 0; r < Rows; ++r) {
      const int row = first + r * step;
      keys_[r] = row < m ? row * (slots + 1) : -slots;
    }
  }

  /// After so many steps. It is negative for a row that does not exist.
  [[nodiscard]] SHOAL_DEVICE int position(int r, int steps) const {
    return (keys_[r] >> slot_bits) + steps;
  }
  /// Whether it is still to become a pivot's row.
  [[nodiscard]] SHOAL_DEVICE bool remains(int r) const { return keys_[r] >= 0; }

  /// Ends a step.
  SHOAL_DEVICE void advance() {
    SHOAL_DEVICE_UNROLL for (int& key : keys_) { key -= slots; }
  }

  /// Step k: it swaps the first largest of the rows that remain to the front, and advances.
  template <class T, class Team>
  SHOAL_DEVICE Pivot choose(const Team& team, int k, const T (&column)[Rows]) {
    const int chosen = key_of_largest(team, column);
    SHOAL_DEVICE_UNROLL for (int& key : keys_) {
      if ((key == chosen) | (static_cast<unsigned>(key) < unsigned{slots})) {
        key ^= chosen & -slots;
      }
    }
    advance();
    return {k + (chosen >> slot_bits), chosen & (slots - 1)};
  }

 private:
  static constexpr int slot_bits = std::bit_width(unsigned{Order - 1});
  static constexpr int slots = 1 << slot_bits;
  static constexpr int key_mask = slots * slots - 1;

  // Mostly the leading bits of the sizes decide, and one word has room for those and for a key. It
  // is negative for a row that does not remain.
  template <class T, class Team>
  [[nodiscard]] SHOAL_DEVICE int key_of_largest(const Team& team, const T (&column)[Rows]) const {
    int words[Rows];
    SHOAL_DEVICE_UNROLL for (int r = 0; r < Rows; ++r) {
      words[r] = (leading_bits(column[r]) & (INT32_MAX - key_mask)) | keys_[r];
    }
    int best = words[0];
    SHOAL_DEVICE_UNROLL for (const int word : words) { best = word > best ? word : best; }
    best = team.largest(best);
    unsigned lead = UINT32_MAX;  // over the next, less 1
    SHOAL_DEVICE_UNROLL for (const int word : words) {
      const unsigned over = static_cast<unsigned>(best) - 1 - static_cast<unsigned>(word);
      lead = over < lead ? over : lead;
    }
    const bool is_close = lead < static_cast<unsigned>(best & key_mask);
    const bool is_finite = best < leading_bits(static_cast<RealOf<T>>(__builtin_inff()));
    if (!team.any_nearby(is_close | !is_finite)) [[likely]] {
      return best & key_mask;
    }
    Candidate<SizeOf<T>> candidates[Rows];
    SHOAL_DEVICE_UNROLL for (int r = 0; r < Rows; ++r) {
      candidates[r] = {size_of_candidate(column[r], remains(r)), keys_[r]};
    }
    return team.arg_max(candidates);
  }

  template <class T>
  static SHOAL_DEVICE int leading_bits(T value) {
    const RealOf<T> size = is_complex<T> ? size_of(value) : real_of(value);
    if constexpr (sizeof size == 4) {
      return __builtin_bit_cast(int, size);
    } else {
      return static_cast<int>(__builtin_bit_cast(std::int64_t, size) >> 32);
    }
  }

  int keys_[Rows];  // the position, counted from the next step's, and under it the slot
};

}  // namespace shoal::gpu
// NOLINTEND(*-c-arrays)
