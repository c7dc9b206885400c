// Preconditioned conjugate gradients, all on one queue.
#pragma once

#include <shoal/shoal.hpp>

#include <functional>
#include <span>
#include <vector>

namespace block_jacobi {

/// Queues y = F x, for vectors in device memory.
using LinearMap = std::function<void(std::span<const double> x, std::span<double> y)>;

/// Where each rank has a part of every vector: these turn a scalar in device memory, the dot
/// product or the norm of this rank's parts, into that of the whole.
struct Across {
  std::function<void(double*)> sum;
  std::function<void(double*)> norm;
};

struct Solution {
  std::vector<double> x;
  shoal::Index iterations = 0;
  bool converged = false;
};

/// Solves A x = b from x = 0, until the residual has shrunk by `reduction`. The host looks at it
/// only every few iterations. Throws if A turns out not to be positive definite.
Solution conjugate_gradients(shoal::Queue& queue, const LinearMap& a, const LinearMap& precondition,
                             const std::vector<double>& b, double reduction,
                             shoal::Index max_iterations, const Across* across = nullptr);

}  // namespace block_jacobi
