#pragma once

#include <shoal/detail/narrow.hpp>

#include <cmath>

// Scalar arithmetic that has to be the same on every backend. GPU kernels call it too.
namespace shoal::math {

/// A sum of squares that neither overflows nor underflows, kept in three ranges as in Blue's
/// algorithm. The outer two hold squares of scaled numbers. There is room for 2^40 terms in each.
template <class R>
struct Squares {
  static constexpr bool wide = sizeof(R) >= 8;
  /// Magnitudes between these two need no scaling.
  static constexpr R least = static_cast<R>(wide ? 0x1p-480 : 0x1p-60);
  static constexpr R most = static_cast<R>(wide ? 0x1p480 : 0x1p43);
  static constexpr R up = static_cast<R>(wide ? 0x1p600 : 0x1p90);
  static constexpr R down = 1 / up;

  R small = 0;
  R medium = 0;
  R large = 0;

  SHOAL_HOST_DEVICE void add(R value) {
    const R size = std::fabs(value);
    if (size > most) {
      large += (size * down) * (size * down);
    } else if (size < least) {
      small += (size * up) * (size * up);
    } else {
      medium += size * size;  // or a NaN
    }
  }

  SHOAL_HOST_DEVICE void add(const Squares& other) {
    small += other.small;
    medium += other.medium;
    large += other.large;
  }

  [[nodiscard]] SHOAL_HOST_DEVICE R root() const {
    if (large != 0) {
      return std::sqrt(large + medium * down * down) * up;
    }
    return medium != 0 ? std::sqrt(medium + small * down * down) : std::sqrt(small) * down;
  }
};

/// X, Y = xx X + xy Y, yx X + yy Y.
template <class T>
struct Rotation {
  T xx;
  T xy;
  T yx;
  T yy;
};

/// The flag of `rotm` that asks for no rotation: nothing is touched.
inline constexpr int no_rotation = -2;

/// The rotation that `rotm`'s five parameters stand for. Those that its flag implies are not read.
template <class R>
SHOAL_HOST_DEVICE Rotation<R> modified_rotation(const R* parameters) {
  const R flag = parameters[0];
  if (flag < 0) {
    return {parameters[1], parameters[3], parameters[2], parameters[4]};
  }
  return flag == 0 ? Rotation<R>{1, parameters[3], parameters[2], 1}
                   : Rotation<R>{parameters[1], 1, -1, parameters[4]};
}

}  // namespace shoal::math
