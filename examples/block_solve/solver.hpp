// Solves L X = B on a device. This is the part that uses Shoal.
#pragma once

#include <shoal/shoal.hpp>

#include <span>
#include <vector>

#include "blocking.hpp"

namespace block_solve {

class Solver {
 public:
  /// Puts L and the row-major B on the device, and plans the solve.
  Solver(const shoal::Device& device, const BlockTriangle& blocks, std::span<const double> b);

  /// Queues one solve, and returns without waiting for it.
  void solve() { queue_.run(plan_); }
  /// Waits for the solves queued so far.
  void wait() { queue_.sync(); }
  /// X, row-major, from the last solve. Waits for it.
  std::vector<double> solution();

 private:
  void queue_level(const BlockTriangle& blocks, std::span<const Index> level);

  shoal::Queue queue_;
  shoal::Buffer<double> values_;
  shoal::Buffer<double> b_;
  shoal::Buffer<double> x_;
  shoal::Plan plan_;
};

}  // namespace block_solve
