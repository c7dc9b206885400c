// Preconditioned conjugate gradients, all on one queue.
#pragma once

#include <shoal/shoal.hpp>

#include <functional>
#include <span>
#include <vector>

namespace block_jacobi {

/// Queues y = F x, for vectors in device memory.
using LinearMap = std::function<void(std::span<const double> x, std::span<double> y)>;

struct Solution {
  std::vector<double> x;
  shoal::Index iterations = 0;
  bool converged = false;
};

/// Solves A x = b from x = 0, until the residual has shrunk by `tolerance`. The host looks at it
/// only every few iterations. Throws if A turns out not to be positive definite.
Solution conjugate_gradients(shoal::Queue& queue, const LinearMap& a, const LinearMap& precondition,
                             const std::vector<double>& b, double tolerance,
                             shoal::Index max_iterations);

}  // namespace block_jacobi
