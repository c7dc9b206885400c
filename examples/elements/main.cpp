// Linear elasticity on a distorted mesh: the stiffness of every element, the forces on every node,
// and the patch test. Under a uniform strain no force may be left on an inner node.

#include <shoal/shoal.hpp>

#include <algorithm>
#include <cmath>
#include <exception>
#include <iostream>
#include <numbers>
#include <vector>

#include "mesh.hpp"

namespace {

using Value = shoal::Value<double>;

constexpr double lambda = 1.5;  // Lamé's constants
constexpr double mu = 1;
constexpr double stretch = 0.01;  // the displacement is (stretch x + shear y, 0, 0)
constexpr double shear = 0.02;

// The gradients of the eight shape functions at a Gauss point, in the element's own coordinates.
Value local_gradients(int point) {
  const auto end = [](int corner, int axis) { return (corner >> axis) % 2 == 0 ? -1.0 : 1.0; };
  Value gradients = Value::zeros(8, 3);
  for (int corner = 0; corner < 8; ++corner) {
    for (int axis = 0; axis < 3; ++axis) {
      double slope = end(corner, axis) / 8;
      for (const int other : {(axis + 1) % 3, (axis + 2) % 3}) {
        slope *= 1 + end(corner, other) * end(point, other) / std::numbers::sqrt3;
      }
      gradients.set(corner, axis, slope);
    }
  }
  return gradients;
}

// It turns displacements into the strains xx, yy, zz, xy, yz and zx. Half of it is zeros.
Value strain_matrix(const Value& gradients) {
  Value b = Value::zeros(6, 24);
  for (int corner = 0; corner < 8; ++corner) {
    for (int axis = 0; axis < 3; ++axis) {
      const int next = (axis + 1) % 3;
      b.set(axis, 3 * corner + axis, gradients(corner, axis));
      b.set(3 + axis, 3 * corner + axis, gradients(corner, next));
      b.set(3 + axis, 3 * corner + next, gradients(corner, axis));
    }
  }
  return b;
}

void stiffness(Value& k, const Value& corners) {
  Value d = mu * Value::identity(6);
  d.set(0, 0, 2 * mu * Value::identity(3) + lambda);
  k = Value::zeros(24, 24);
  for (int point = 0; point < 8; ++point) {
    const Value local = local_gradients(point);
    const Value jacobian = corners * local;
    const Value b = strain_matrix(local * inverse(jacobian));
    k += transposed(b) * (determinant(jacobian) * d * b);
  }
  k = symmetric(shoal::Uplo::lower, k);
}

auto batch(shoal::Buffer<double>& buffer, int rows, int cols) {
  return shoal::strided(shoal::col_major(buffer.data(), rows, cols), rows * cols,
                        buffer.size() / (rows * cols));
}

// The three numbers of each corner of each element, from those of the nodes.
shoal::Buffer<double> at_corners(shoal::Queue& queue, const Mesh& mesh,
                                 const std::vector<double>& values) {
  shoal::Buffer<double> by_node{queue, values.size()}, by_corner{queue, 3 * mesh.corners.size()};
  queue.copy(values.data(), by_node.data(), values.size());
  std::vector<shoal::Matrix<double>> nodes;
  nodes.reserve(mesh.corners.size());
  for (const shoal::Index node : mesh.corners) {
    nodes.push_back(shoal::column(by_node.data() + 3 * node, 3));
  }
  shoal::copy(queue, nodes, batch(by_corner, 3, 1));
  return by_corner;
}

}  // namespace

int main() try {
  const Mesh mesh(12);
  std::vector<double> displacements(mesh.points.size());
  for (std::size_t i = 0; i < displacements.size(); i += 3) {
    displacements[i] = stretch * mesh.points[i] + shear * mesh.points[i + 1];
  }

  shoal::Queue queue{shoal::Device::best()};
  shoal::Buffer<double> x = at_corners(queue, mesh, mesh.points);
  shoal::Buffer<double> u = at_corners(queue, mesh, displacements);
  shoal::Buffer<double> k{queue, 24 * x.size()}, terms{queue, u.size()},
      f{queue, mesh.points.size()};

  queue.run(shoal::fuse(queue, stiffness, batch(k, 24, 24), batch(x, 3, 8)));
  shoal::gemv(queue, 1, batch(k, 24, 24), batch(u, 24, 1), 0, batch(terms, 24, 1));
  queue.fill(f.data(), f.size(), 0.0);
  shoal::axpy(queue, 1, batch(terms, 3, 1), shoal::summed(batch(f, 3, 1), mesh.corners));

  std::vector<double> forces(f.size());
  queue.copy(f.data(), forces.data(), f.size());
  queue.sync();

  double energy = 0;
  double left = 0;
  for (std::size_t i = 0; i < forces.size(); ++i) {
    energy += forces[i] * displacements[i] / 2;
    left = std::max(left, mesh.inner[i / 3] ? std::abs(forces[i]) : 0);
  }
  const double exact = ((lambda + 2 * mu) * stretch * stretch + mu * shear * shear) / 2;
  const bool right = left < 1e-14 && std::abs(energy - exact) < 1e-10 * exact;
  std::cout << mesh.corners.size() / 8 << " hexahedra on " << queue.device().id() << '\n'
            << "largest force on an inner node: " << left << '\n'
            << "strain energy: " << energy << ", where " << exact << " is exact\n"
            << (right ? "passed" : "WRONG") << '\n';
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "elements: " << error.what() << '\n';
  return 1;
}
