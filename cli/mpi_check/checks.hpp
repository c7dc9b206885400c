// What shoal-mpi-check tries. All ranks run each check together.
#pragma once

#include <shoal/queue.hpp>

#include <functional>
#include <string>
#include <vector>

namespace shoal::cli {

struct RankCheck {
  std::string name;
  /// Throws on a rank that finds a fault.
  std::function<void(Queue&)> run;
};

std::vector<RankCheck> rank_checks();

}  // namespace shoal::cli
