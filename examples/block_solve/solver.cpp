#include "solver.hpp"

namespace block_solve {

Solver::Solver(const shoal::Device& device, const BlockTriangle& blocks, std::span<const double> b)
    : queue_{device},
      values_{queue_, blocks.values.size()},
      b_{queue_, b.size()},
      x_{queue_, b.size()} {
  queue_.copy(blocks.values.data(), values_.data(), values_.size());
  queue_.copy(b.data(), b_.data(), b_.size());
  queue_.sync();  // A copy reads its source later, and the caller's arrays may not live that long.

  // Every solve makes the same calls. A plan checks and sorts their items once, and runs nothing.
  plan_ = queue_.plan([&] {
    queue_.copy(b_.data(), x_.data(), x_.size());
    for (const std::vector<Index>& level : blocks.levels) {
      queue_level(blocks, level);
    }
  });
}

// For each block row i of the level: X_i = L_ii^-1 (X_i - the sum over j of L_ij X_j).
void Solver::queue_level(const BlockTriangle& blocks, std::span<const Index> level) {
  const Index columns = x_.size() / blocks.order;
  const auto x = shoal::row_major(x_.data(), blocks.order, columns);
  const auto rows_of_x = [&](const BlockRow& row) {
    return x.block(row.first, 0, row.size, columns);
  };
  const auto block_at = [&](Index offset, const BlockRow& row, const BlockRow& column) {
    return shoal::row_major(values_.data() + offset, row.size, column.size);
  };

  // A vector of views is a batch, and its items may all differ in shape. The host only does
  // arithmetic on these device pointers, and never reads through them.
  std::vector<shoal::Matrix<const double>> l_ii, l_ij, x_j;
  std::vector<shoal::Matrix<double>> x_i;
  std::vector<Index> targets;
  for (const Index i : level) {
    const BlockRow& row = blocks.rows[i];
    for (const Coupling& coupling : row.couplings) {
      const BlockRow& column = blocks.rows[coupling.column];
      l_ij.emplace_back(block_at(coupling.offset, row, column));
      x_j.emplace_back(rows_of_x(column));
      targets.push_back(std::ssize(x_i));
    }
    l_ii.emplace_back(block_at(row.diagonal, row, row));
    x_i.push_back(rows_of_x(row));
  }

  // Several products go into one X_i, which would be a race in an ordinary batch. With `summed`,
  // product p is added into x_i[targets[p]], in order.
  if (!targets.empty()) {
    shoal::gemm(queue_, -1.0, l_ij, x_j, 1.0, shoal::summed(x_i, targets));
  }
  shoal::trsm(queue_, shoal::Side::left, shoal::Uplo::lower, shoal::Diag::non_unit, 1.0, l_ii, x_i);
  // Each call has copied its vectors, so they can go now.
}

std::vector<double> Solver::solution() {
  std::vector<double> x(x_.size());
  queue_.copy(x_.data(), x.data(), x_.size());
  queue_.sync();
  return x;
}

}  // namespace block_solve
