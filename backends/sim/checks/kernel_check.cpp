#include "sim/checks/kernel_check.hpp"

#include "sim/reports/report.hpp"

#include <shoal/error.hpp>

#include <mutex>

namespace shoal::sim {

KernelCheck::KernelCheck(std::span<const Use> declared, const Ranges& canaries) {
  for (const Use& use : declared) {
    if (!use.access.writes) {
      inputs_.push_back({use, Digest(*use.ranges)});
      inputs_.back().digest.take();
    }
  }
  canaries_.reserve(canaries.size());
  for (const Range canary : canaries) {
    canaries_.emplace_back(Ranges{canary}, canary.size()).take();
  }
}

void KernelCheck::verify(Ledger& ledger, const Call& call) const {
  for (const Digest& canary : canaries_) {
    if (const Range changed = canary.changed(); !changed.empty()) {
      const std::lock_guard lock(ledger.mutex);
      throw Hazard(report::kernel_overran(call, ledger.nearest(changed.begin), changed));
    }
  }
  for (const auto& [use, digest] : inputs_) {
    if (const Range changed = digest.changed(); !changed.empty()) {
      const std::lock_guard lock(ledger.mutex);
      throw Hazard(report::kernel_wrote_input(call, *use.memory, changed));
    }
  }
}

}  // namespace shoal::sim
