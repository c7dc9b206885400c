#pragma once

#include <string>
#include <vector>

namespace shoal::hip {

/// Of each visible card, such as "gfx90a:sramecc+:xnack-"; none on the NVIDIA platform.
std::vector<std::string> targets_of_cards();

inline std::string without_settings(const std::string& target) {
  return target.substr(0, target.find(':'));
}

/// Throws `Unavailable` unless kernels were built for each visible card. HIP ends a process that
/// loads kernels while one card has none, even a card that is not used.
void require_kernels_for_all();

}  // namespace shoal::hip
