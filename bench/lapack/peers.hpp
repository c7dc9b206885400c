// The factorisations and solves of OpenBLAS and MKL, on column-major doubles.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "measure/operands.hpp"

namespace shoal::bench {

/// A peer's way of doing a batch.
struct LapackWay {
  std::string column;
  std::function<void()> call;
  bool same_result = true;  ///< Not so for an LU without pivoting.
};

/// Loads the two libraries. Each way leaves its result in the output of `operands`, where for
/// `getri` it expects the factors.
std::vector<LapackWay> lapack_peers(const measure::Operands& operands, int threads);

}  // namespace shoal::bench
