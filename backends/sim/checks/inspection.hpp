#pragma once

#include "ops/operation.hpp"
#include "sim/checks/finding.hpp"
#include "sim/machine.hpp"

#include <memory>
#include <vector>

namespace shoal::sim {

/// The bytes of one allocation that one operand covers.
struct Use {
  std::shared_ptr<Allocation> memory;
  Access access;
  bool in_place = false;  ///< Whether it is both X and Y.
  std::shared_ptr<Ranges> ranges = std::make_shared<Ranges>();
};

struct Verdict {
  std::vector<Use> uses;
  std::vector<Finding> doubts;  ///< To be settled when the operation runs.
};

/// Checks an operation that comes after `before`, and throws `Hazard` for a mistake. It needs the
/// ledger's lock, and enters nothing.
Verdict inspect(Machine& machine, const ops::Operation& operation,
                const std::shared_ptr<const Call>& call, const Clock& before);

}  // namespace shoal::sim
