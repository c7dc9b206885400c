#pragma once

#include <cmath>
#include <vector>

/// The unit cube as `side`^3 hexahedra, whose inner nodes are pushed out of line. Bit k of the
/// number of an element's corner says at which end of axis k it lies.
struct Mesh {
  explicit Mesh(int side) {
    const int line = side + 1;
    for (int node = 0; node < line * line * line; ++node) {
      const std::vector at{node % line, node / line % line, node / line / line};
      const bool is_inner = at[0] % side != 0 && at[1] % side != 0 && at[2] % side != 0;
      inner.push_back(is_inner);
      for (int axis = 0; axis < 3; ++axis) {
        points.push_back((at[axis] + (is_inner ? 0.2 * std::sin(3.0 * node + axis) : 0)) / side);
      }
      for (int corner = 0; corner < 8 && at[0] < side && at[1] < side && at[2] < side; ++corner) {
        corners.push_back(node + corner % 2 + corner / 2 % 2 * line + corner / 4 * line * line);
      }
    }
  }

  std::vector<double> points;  ///< Three numbers for each node.
  std::vector<bool> inner;     ///< For each node.
  std::vector<int> corners;    ///< Eight nodes for each element.
};
