#pragma once

#include "backend/operation.hpp"
#include "sim/finding.hpp"
#include "sim/machine.hpp"

#include <memory>
#include <vector>

namespace shoal::sim {

/// The bytes of one allocation that one operand covers.
struct Use {
  std::shared_ptr<Allocation> memory;
  Access access;
  std::shared_ptr<Ranges> ranges = std::make_shared<Ranges>();
};

struct Verdict {
  std::vector<Use> uses;
  std::vector<Finding> doubts;  ///< To be settled when the operation runs.
  /// The pageable source of a copy, if nothing that is queued before it could change that.
  std::shared_ptr<const Ranges> steady_source;
};

/// Checks an operation that comes after `clock`, and enters it in the ledger, whose lock it needs.
/// If it throws `Hazard`, it has entered nothing.
Verdict inspect(Machine& machine, const backend::Operation& operation,
                const std::shared_ptr<const Call>& call, const Clock& clock);

}  // namespace shoal::sim
