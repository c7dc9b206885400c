#pragma once

#include "gpu/kernels/number.hpp"

// How a kernel finds its unit of work, and reads the arguments.
namespace shoal::gpu {

template <class T>
SHOAL_DEVICE T* table(const Arguments& args, Index offset) {
  return reinterpret_cast<T*>(args.tables + offset);
}

struct Division {
  Index quotient;
  Index remainder;
};

/// Of numbers that are not negative. No GPU divides integers in hardware, and 64 bits cost most.
SHOAL_DEVICE Division divide(Index value, Index divisor) {
  if (divisor == 1) {
    return {value, 0};
  }
  const Index quotient = ((value | divisor) >> 32) == 0 ? static_cast<std::uint32_t>(value) /
                                                              static_cast<std::uint32_t>(divisor)
                                                        : value / divisor;
  return {quotient, value - quotient * divisor};
}

/// Of items that are not nested, as scalars, pivots and `info` never are.
template <class T>
SHOAL_DEVICE T* flat_address(const Arguments& args, const Items& items, Index i) {
  return in_global_memory(reinterpret_cast<T*>(
      items.levels == 0 ? items.base + i * items.stride : table<char*>(args, items.list)[i]));
}

template <class T>
SHOAL_DEVICE T* address(const Arguments& args, const Items& items, Index i) {
  if (items.levels == 0) [[likely]] {
    return reinterpret_cast<T*>(items.base + i * items.stride);
  }
  if (items.levels == 1) {
    return flat_address<T>(args, items, i);
  }
  char* first = items.base;
  const Level* level = table<Level>(args, items.list);
  SHOAL_DEVICE_NO_UNROLL for (int left = items.levels; left > 1; --left, ++level) {
    const Index outer = i / level->count;
    first += (i - outer * level->count) * level->stride;
    i = outer;
  }
  return reinterpret_cast<T*>(first + i * level->stride);
}

template <class T>
SHOAL_DEVICE T scalar(const Arguments& args, const Scalars& scalars, Index i, bool conjugate) {
  using Source = Scalars::Source;
  using R = RealOf<T>;
  const auto part = [](std::uint64_t bits) {
    return __builtin_bit_cast(
        R, static_cast<std::conditional_t<sizeof(R) == 4, std::uint32_t, std::uint64_t>>(bits));
  };
  T value = number<T>(part(scalars.bits[0]), part(scalars.bits[1]));
  if (scalars.source != Source::constant) {
    const R* parts = scalars.source == Source::listed
                         ? reinterpret_cast<R*>(table<T>(args, scalars.list) + i)
                         : flat_address<R>(args, scalars.indirect, i);
    value = number<T>(parts[0], is_complex<T> && !scalars.is_real ? parts[1] : 0);
    value = scalars.sign == 0 || equals(value, 0) ? value : number<T>(static_cast<R>(scalars.sign));
  }
  return conjugate_if(conjugate, value);
}

/// Sets an item's `info` after the steps from `start` on. `bad` is the position among them, from 1,
/// of the first that failed, or 0.
SHOAL_DEVICE void report(const Arguments& args, Index item, int start, int bad) {
  std::int32_t& info = *flat_address<std::int32_t>(args, args.info, item);
  if (start == 0 || info == 0) {
    info = bad == 0 ? 0 : start + bad;
  }
}

/// A thread's place in its team, and the team's unit.
struct Unit {
  int team;     ///< Within the block.
  int member;   ///< Within the team.
  bool exists;  ///< If not, the team is past the end; it must still reach every barrier.
  Bin bin;
  Index item = 0;
  Index part = 0;

  SHOAL_DEVICE Unit(const Arguments& args, Index block, int thread, int threads, int team_size)
      : team(thread / team_size), member(thread % team_size) {
    const Index unit = block * (threads / team_size) + team;
    exists = unit < args.units;
    if (args.bins == no_table) {
      bin = args.only_bin;
    } else {
      const Bin* found = table<Bin>(args, args.bins);
      for (Index left = args.bin_count; left > 1; left -= left / 2) {
        found += found[left / 2].first_unit <= unit ? left / 2 : 0;
      }
      bin = *found;
    }
    const Division place = divide(exists ? unit - bin.first_unit : 0, bin.parts);
    item = bin.first + place.quotient;
    part = place.remainder;
  }
};

SHOAL_DEVICE Index size_of_stride(Index stride) { return stride < 0 ? -stride : stride; }

/// Whether neighbouring threads should take neighbouring columns, to touch neighbouring addresses.
SHOAL_DEVICE bool lies_in_rows(const math::Layout& layout) {
  return layout.col_stride != 0 &&
         (layout.row_stride == 0 ||
          size_of_stride(layout.col_stride) < size_of_stride(layout.row_stride));
}

SHOAL_DEVICE Index offset_of(const math::Layout& layout, Index i, Index j) {
  return i * layout.row_stride + j * layout.col_stride;
}

struct Position {
  Index i;
  Index j;
};

/// Of an m x n matrix's element number `position`, in the order of memory. Past the last, it lies
/// outside.
SHOAL_DEVICE Position position_in(Index m, Index n, const math::Layout& layout, Index position) {
  const bool by_rows = lies_in_rows(layout);
  const Division at = divide(position, by_rows ? n : m);
  return by_rows ? Position{at.quotient, at.remainder} : Position{at.remainder, at.quotient};
}

/// One member's share of a Rows x Cols tile, which a team goes through in the order of memory. Its
/// elements are evenly spaced, so one running pointer serves for all of them.
template <int Rows, int Cols, int Team>
struct Share {
  static_assert(Team % Rows == 0 && Team % Cols == 0 && Rows * Cols % Team == 0);
  static constexpr int steps = Rows * Cols / Team;

  int i, j, down, across;

  SHOAL_DEVICE Share(int member, const math::Layout& layout) {
    const bool by_rows = lies_in_rows(layout);
    i = by_rows ? member / Cols : member % Rows;
    j = by_rows ? member % Cols : member / Rows;
    down = by_rows ? Team / Cols : 0;
    across = by_rows ? 0 : Team / Rows;
  }

  /// Calls `visit(step, i, j)`.
  template <class Visit>
  SHOAL_DEVICE void each(const Visit& visit) const {
    SHOAL_DEVICE_UNROLL for (int step = 0; step < steps; ++step) {
      visit(step, i + step * down, j + step * across);
    }
  }

  /// Calls `visit(step, i, j, address)`, for the tile at `corner`.
  template <class T, class Visit>
  SHOAL_DEVICE void each(T* corner, const math::Layout& layout, const Visit& visit) const {
    T* element = corner + offset_of(layout, i, j);
    const Index stride = offset_of(layout, down, across);
    each([&](int step, int row, int col) {
      visit(step, row, col, element);
      element += stride;
    });
  }
};

/// The lesser of `left` and `most`, as a small number.
template <class Integer>
SHOAL_DEVICE int at_most(Integer left, int most) {
  return left < most ? static_cast<int>(left) : most;
}

}  // namespace shoal::gpu
