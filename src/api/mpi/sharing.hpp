#pragma once

#include <string>
#include <vector>

// How the ranks of one node share it. Each computes the same answer from what all have said.
namespace shoal::detail::mpi {

/// A device, as one rank sees it.
struct Offer {
  std::string identity;  ///< The same for every rank that sees it, whatever its index there.
  bool near = true;
};

/// For each rank, which of its offers it takes. The loads are as even as can be, and then as many
/// ranks as can be are near their device. Each rank has at least one offer.
std::vector<int> share_devices(const std::vector<std::vector<Offer>>& offers);

/// For each rank, a number of threads: each CPU counts for one of the ranks that may run on it, and
/// all together have no more than `quota`. But each has at least one.
std::vector<int> share_cpus(const std::vector<std::vector<int>>& masks, int quota);

}  // namespace shoal::detail::mpi
