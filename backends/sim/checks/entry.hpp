#pragma once

#include "ops/operation.hpp"
#include "sim/checks/inspection.hpp"
#include "sim/memory/ledger.hpp"

#include <span>

namespace shoal::sim {

/// Enters in the ledger, whose lock it needs, what an inspected operation touches and writes. If it
/// throws, the ledger knows less than it might, but nothing that is untrue.
void enter(Ledger& ledger, const ops::Operation& operation, const Call& call,
           std::span<const Use> uses);

}  // namespace shoal::sim
