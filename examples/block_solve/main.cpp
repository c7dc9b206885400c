// block_solve [FILE.mtx]: solves L X = B, where L is the lower triangle of a sparse matrix.

#include <shoal/shoal.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <stdexcept>
#include <vector>

#include "blocking.hpp"
#include "matrix_market.hpp"
#include "matrix_program.hpp"
#include "solver.hpp"
#include "triangle.hpp"

namespace block_solve {
namespace {

constexpr Index right_hand_sides = 64;

/// Row-major, with B(i, k) = cos(i k): the first column is all ones.
std::vector<double> make_right_hand_sides(Index order) {
  std::vector<double> b(order * right_hand_sides);
  for (Index i = 0; i < order; ++i) {
    for (Index k = 0; k < right_hand_sides; ++k) {
      b[i * right_hand_sides + k] = std::cos(static_cast<double>(i * k));
    }
  }
  return b;
}

void print_structure(const Triangle& triangle, const BlockTriangle& blocks) {
  Index couplings = 0;
  for (const BlockRow& row : blocks.rows) {
    couplings += std::ssize(row.couplings);
  }
  fmt::print("matrix    order {}, {} nonzeros in the lower triangle\n", triangle.order(),
             triangle.nonzeros());
  fmt::print("blocks    {} on the diagonal, of {} to {} rows; {} below it; levels: {}\n",
             blocks.rows.size(), std::ranges::min_element(blocks.rows, {}, &BlockRow::size)->size,
             std::ranges::max_element(blocks.rows, {}, &BlockRow::size)->size, couplings,
             blocks.levels.size());
}

/// Prints how good the solution is, and throws unless it is right.
void check_solution(const Triangle& triangle, std::span<const double> x,
                    std::span<const double> b) {
  double norm = 0;
  for (const double value : x) {
    if (!std::isfinite(value)) {
      throw std::runtime_error("the solution overflows: the lower triangle is nearly singular");
    }
    norm = std::hypot(norm, value);
  }
  const double residual = relative_residual(triangle, x, b);
  const double bound = residual_bound(triangle);
  fmt::print("solution  norm {:.10e}, for {} right-hand sides\n", norm, right_hand_sides);
  fmt::print("residual  {:.1e}, where up to {:.1e} is rounding\n", residual, bound);
  if (!(residual <= bound)) {
    throw std::runtime_error("the residual is too large, so the solution is wrong");
  }
}

/// Queues more and more solves before one wait, until they take long enough to time.
double seconds_per_solve(Solver& solver) {
  for (int solves = 1;; solves *= 2) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < solves; ++i) {
      solver.solve();
    }
    solver.wait();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    if (taken.count() > 0.05) {
      return taken.count() / solves;
    }
  }
}

void print_speed(const Triangle& triangle, const BlockTriangle& blocks, double seconds) {
  // For each right-hand side a stored value costs two flops, but a diagonal block is half empty.
  Index block_flops = 2 * std::ssize(blocks.values);
  for (const BlockRow& row : blocks.rows) {
    block_flops -= row.size * row.size;
  }
  const auto gflops = [seconds](Index flops) {
    return static_cast<double>(flops * right_hand_sides) / seconds * 1e-9;
  };
  fmt::print("speed     {:.3f} ms a solve; {:.2f} GFLOP/s in blocks, {:.2f} on nonzeros alone\n",
             seconds * 1e3, gflops(block_flops),
             gflops(2 * triangle.nonzeros() - triangle.order()));
}

void run(const char* path) {
  const shoal::Device device = shoal::Device::best();
  const Triangle triangle{path != nullptr ? matrix_market::read(path) : model_problem()};
  const BlockTriangle blocks = cut_into_blocks(triangle);
  const std::vector<double> b = make_right_hand_sides(triangle.order());
  fmt::print("device    {}\n", device.description());
  print_structure(triangle, blocks);

  Solver solver{device, blocks, b};
  solver.solve();
  check_solution(triangle, solver.solution(), b);
  print_speed(triangle, blocks, seconds_per_solve(solver));
}

}  // namespace
}  // namespace block_solve

int main(int argc, char** argv) {
  return matrix_market::run_program(
      argc, argv, "block_solve",
      "Solves L X = B for many right-hand sides, where L is the lower triangle of a sparse matrix\n"
      "in Matrix Market format, or of a built-in one.",
      block_solve::run);
}
