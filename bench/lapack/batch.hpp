// The data of one cell: column-major doubles, one item after another.
#pragma once

#include <shoal/shoal.hpp>

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace shoal::bench {

enum class Task { potrf, getrf, potrs, getrs, getri };

struct LapackCell {
  Task task = Task::potrf;
  int size = 0;
  bool mixed = false;   ///< Orders from 1 to `size`.
  bool square = false;  ///< Whether a solve has as many right-hand sides as rows, or one.

  [[nodiscard]] bool factorises() const { return task <= Task::getrf; }
  [[nodiscard]] bool is_cholesky() const { return task == Task::potrf || task == Task::potrs; }
};

class LapackBatch {
 public:
  /// Its operands come to 1 MiB. For a solve, A is factored already.
  LapackBatch(Queue& queue, const LapackCell& wanted);

  struct Item {
    int n;
    int columns;  ///< Of X.
    double* a;    ///< X again, in a factorisation.
    double* x;
    int* pivots;  ///< From 1, for the peers.
  };

  const LapackCell cell;
  std::vector<Item> items;
  std::vector<double> fresh;  ///< What X holds before a call; for `getri`, the factors.
  Buffer<double> x;
  Buffer<std::int32_t> info;

  void call_shoal();

 private:
  template <class Batch>
  void call(const Batch& a, const Batch& output);

  Queue& queue_;
  Buffer<double> a_;
  Buffer<std::int32_t> pivots_;
  std::vector<int> peer_pivots_;
  std::vector<Matrix<double>> a_views_;
  std::vector<Matrix<double>> x_views_;
};

/// A peer's way of doing a batch.
struct LapackWay {
  std::string column;
  std::function<void()> call;
  bool same_result = true;  ///< Not so for an LU without pivoting.
};

/// Loads OpenBLAS and MKL.
std::vector<LapackWay> lapack_peers(LapackBatch& batch, int threads);

}  // namespace shoal::bench
