// Shoal beside its peers in one cell, and the means over many cells.
#pragma once

#include <shoal/queue.hpp>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "measure/cell.hpp"
#include "peers/peer.hpp"
#include "suites.hpp"

namespace shoal::bench {

struct LoadedPeer {
  std::string key;
  std::unique_ptr<Peer> peer;
};
using Peers = std::vector<LoadedPeer>;

/// A peer's fastest way in one cell.
struct PeerResult {
  std::string peer;
  std::string way;
  measure::Timing timing;
  bool comparable = true;
};

struct Comparison {
  measure::Cell cell;
  measure::Timing shoal;
  std::vector<PeerResult> peers;  ///< Those that ran.
  std::string group{};

  /// The fastest comparable peer; null if none ran.
  [[nodiscard]] const PeerResult* best_peer() const;
  /// How many times faster Shoal is than that one.
  [[nodiscard]] std::optional<double> speedup() const;
};

/// One comparison for each entry. Throws `Error` if anyone's result is wrong.
std::vector<Comparison> compare(Queue& queue, const Peers& peers, const Heat& heat);

/// Marks as busy the cells whose peak is far below the usual one of those measured earlier. The
/// host of a virtual machine can take half of it away without any thread waiting for a core.
void mark_slowed(std::span<Comparison> cells, std::span<const Comparison> earlier);

/// Only checks the results, and returns how many there were.
int check_results(Queue& queue, const Peers& peers, const Heat& heat);

/// The geometric mean of the speed-ups in a group of cells.
struct Mean {
  std::string group;
  int cells = 0;
  double speedup = 0;
  double worst = 0;
};

/// One mean for each operation and group that has a peer.
std::vector<Mean> geometric_means(std::span<const Comparison> comparisons);

}  // namespace shoal::bench
