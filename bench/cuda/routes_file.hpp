// The text of backends/gpu/cuda_hip/cuda/routes.inc.
#pragma once

#include <functional>
#include <string>

#include "cuda/cell.hpp"

namespace shoal::bench {

/// The cells that decide a routine's routes in a type. There are none if the libraries never get
/// it.
std::vector<Cell> deciding_cells(Routine routine, testkit::Type type);

/// Its two tables. `library_wins` is asked about deciding cells only.
std::string routes_tables(const std::function<bool(const Cell&)>& library_wins);

}  // namespace shoal::bench
