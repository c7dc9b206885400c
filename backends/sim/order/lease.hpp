#pragma once

#include "device/monitor.hpp"
#include "sim/machine.hpp"
#include "sim/order/timeline.hpp"

#include <array>
#include <memory>

namespace shoal::sim {

/// Destroying it releases an allocation, and checks that no work can still be using that. It must
/// be destroyed with none of the machine's locks held.
class Lease final : public backend::Lease {
 public:
  Lease(Machine& machine, std::shared_ptr<Allocation> memory, std::shared_ptr<Timeline> owner)
      : machine_(machine), memory_(std::move(memory)), timelines_{std::move(owner), nullptr} {}
  ~Lease() override;

  /// The release comes after the work on this queue too. It needs the ledger's lock.
  void release_on(std::shared_ptr<Timeline> timeline, SourceLocation where) noexcept;

 private:
  std::vector<Conflict> place_release();
  void keep_findings(const std::vector<Conflict>& conflicts) const;

  Machine& machine_;
  const std::shared_ptr<Allocation> memory_;
  std::array<std::shared_ptr<Timeline>, 2> timelines_;
  bool behind_function_ = false;
};

}  // namespace shoal::sim
