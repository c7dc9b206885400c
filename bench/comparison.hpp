// Shoal beside its peers in one cell, and the means over many cells.
#pragma once

#include <shoal/queue.hpp>

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "measure/cell.hpp"
#include "peer.hpp"

namespace shoal::bench {

using Peers = std::vector<std::unique_ptr<Peer>>;

/// The sizes that the targets are set for.
inline constexpr std::array<Index, 6> standard_sizes{4, 8, 13, 16, 32, 64};

struct Comparison {
  measure::Cell cell;
  measure::Timing shoal;
  std::vector<std::optional<measure::Timing>> peers;  ///< Nothing where a peer lacks the routine.

  /// How many times faster Shoal is than the best peer, if any peer ran.
  [[nodiscard]] std::optional<double> speedup() const;
};

Comparison compare(Queue& queue, const Peers& peers, const measure::Workload& workload,
                   const measure::Method& method);

/// The geometric mean of the speed-ups in a group of cells.
struct Mean {
  std::string group;
  int cells = 0;
  double speedup = 0;
  double worst = 0;
  int busy_cells = 0;            ///< How many were measured on a busy machine.
  std::optional<double> target;  ///< Only if the cells are just those that a target is set for.
};

/// One mean for each operation, then one for all but gemm together.
std::vector<Mean> geometric_means(std::span<const Comparison> comparisons);

}  // namespace shoal::bench
