#pragma once

#include "sim/checks/footprint.hpp"
#include "sim/machine.hpp"
#include "sim/reports/report.hpp"

#include <memory>

namespace shoal::sim {

/// Finds the memory that the operands of one call lie in. It lists no bytes, so it takes no longer
/// and no more memory for an absurd size than for a small one. It needs the ledger's lock.
class Locator {
 public:
  Locator(const Machine& machine, const std::shared_ptr<const Call>& call, bool is_copy)
      : machine_(machine), call_(call), is_copy_(is_copy) {}

  /// The allocation that holds all of it; throws `Hazard` if there is none that the device may use.
  const std::shared_ptr<Allocation>& memory_of(const Touch& touch);
  /// Throws `Hazard` if a large touch of pageable memory runs out of what the process has.
  void check_mapped(const Touch& touch) const;

  /// Its item `i`, for a report.
  [[nodiscard]] report::Operand operand(const Touch& touch, Index i, bool writes) const {
    return {{call_, touch.role, writes},
            touch.item ? std::optional(*touch.item + i) : std::nullopt};
  }

 private:
  [[nodiscard]] const std::shared_ptr<Allocation>& holder_of(const Touch& touch) const;
  [[nodiscard]] bool is_pageable(Range range) const;

  const Machine& machine_;
  const std::shared_ptr<const Call>& call_;
  const bool is_copy_;
  const std::shared_ptr<Allocation>* latest_ = nullptr;  // most items lie where the last one did
};

}  // namespace shoal::sim
