#include "cg.hpp"

#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

#include "device_matrix.hpp"

namespace block_jacobi {
namespace {

// An exact preconditioner shrinks r . z by 1e-32 in each iteration, so many more could underflow.
constexpr Index iterations_per_look = 6;

class Iteration {
 public:
  Iteration(shoal::Queue& queue, const LinearMap& a, const LinearMap& precondition,
            const std::vector<double>& b, const Across* across)
      : queue_(queue), a_(a), precondition_(precondition), across_(across), r_(upload(queue, b)) {
    queue.fill(x_.data(), x_.size(), 0);
    precondition(r_.span(), p_.span());
    dot(r_, p_, scalar(rho));
    measure_residual();
    queue.copy(scalars_.data() + residual, seen_.data() + residual, 1);
  }

  /// Queues the iterations up to the next look. No scalar passes through the host.
  void advance() {
    for (Index i = 0; i < iterations_per_look; ++i) {
      step(scalar(curvatures + i));
    }
    measure_residual();
    queue_.copy(scalars_.data(), seen_.data(), seen_.size());
  }

  /// These are for after a sync.
  [[nodiscard]] double seen_residual() const { return seen_.data()[residual]; }
  [[nodiscard]] std::span<const double> seen_curvatures() const {
    return seen_.span().subspan(curvatures);
  }
  [[nodiscard]] const double* x() const { return x_.data(); }

 private:
  static constexpr Index rho = 0;  // r . z
  static constexpr Index next_rho = 1;
  static constexpr Index factor = 2;
  static constexpr Index residual = 3;
  static constexpr Index curvatures = 4;  // p . A p, of each iteration

  static shoal::Matrix<double> vector(shoal::Buffer<double>& buffer) {
    return shoal::column(buffer.data(), buffer.size());
  }
  std::span<double> scalar(Index which) { return scalars_.span().subspan(which, 1); }

  void dot(shoal::Buffer<double>& x, shoal::Buffer<double>& y, std::span<double> result) {
    shoal::dot(queue_, vector(x), vector(y), result);
    if (across_ != nullptr) {
      across_->sum(result.data());
    }
  }

  void measure_residual() {
    shoal::nrm2(queue_, vector(r_), scalar(residual));
    if (across_ != nullptr) {
      across_->norm(scalar(residual).data());
    }
  }

  // `divide` makes 0 of 0 / 0, so an exact solution stays put until the host looks.
  void step(std::span<double> curvature) {
    const auto by_factor = shoal::indirect(scalar(factor).data());
    a_(p_.span(), z_.span());
    dot(p_, z_, curvature);
    shoal::divide(queue_, scalar(rho), curvature, scalar(factor));
    shoal::axpy(queue_, by_factor, vector(p_), vector(x_));
    shoal::scal(queue_, -1, shoal::column(scalar(factor).data(), 1));
    shoal::axpy(queue_, by_factor, vector(z_), vector(r_));

    precondition_(r_.span(), z_.span());
    dot(r_, z_, scalar(next_rho));
    shoal::divide(queue_, scalar(next_rho), scalar(rho), scalar(factor));
    queue_.copy(scalar(next_rho).data(), scalar(rho).data(), 1);
    shoal::axpy(queue_, by_factor, vector(p_), vector(z_));
    std::swap(p_, z_);
  }

  static_assert(iterations_per_look % 2 == 0, "a plan must leave p and z where it found them");

  shoal::Queue& queue_;
  const LinearMap& a_;
  const LinearMap& precondition_;
  const Across* across_;
  shoal::Buffer<double> r_;
  shoal::Buffer<double> x_{queue_, r_.size()};
  shoal::Buffer<double> p_{queue_, r_.size()};
  shoal::Buffer<double> z_{queue_, r_.size()};
  shoal::Buffer<double> scalars_{queue_, curvatures + iterations_per_look};
  shoal::Buffer<double> seen_{queue_, scalars_.size(), shoal::MemoryKind::pinned};
};

}  // namespace

Solution conjugate_gradients(shoal::Queue& queue, const LinearMap& a, const LinearMap& precondition,
                             const std::vector<double>& b, double reduction, Index max_iterations,
                             const Across* across) {
  Iteration iteration{queue, a, precondition, b, across};
  // A collective waits for the queue, which nothing in a plan may do.
  const shoal::Plan plan =
      across == nullptr ? queue.plan([&] { iteration.advance(); }) : shoal::Plan{};
  queue.sync();
  const double goal = reduction * iteration.seen_residual();

  Solution solution{std::vector<double>(b.size())};
  while (!solution.converged && solution.iterations < max_iterations) {
    across == nullptr ? queue.run(plan) : iteration.advance();
    queue.sync();
    solution.converged = iteration.seen_residual() <= goal;
    for (const double curvature : iteration.seen_curvatures()) {
      ++solution.iterations;
      if (!std::isfinite(curvature)) {
        throw std::runtime_error(fmt::format(
            "iteration {} overflows: the matrix is out of range, or not positive definite",
            solution.iterations));
      }
      if (curvature < 0 || (curvature == 0 && !solution.converged)) {
        throw std::runtime_error(fmt::format(
            "the matrix is not positive definite: iteration {} found a p with p^T A p = {:.3g}",
            solution.iterations, curvature));
      }
    }
  }
  queue.copy(iteration.x(), solution.x.data(), solution.x.size());
  queue.sync();
  return solution;
}

}  // namespace block_jacobi
