#pragma once

#include "runtime/memory/block_ref.hpp"
#include "runtime/plans/alarm.hpp"
#include "runtime/plans/plan_memory.hpp"
#include "runtime/plans/program.hpp"

#include <memory>
#include <vector>

namespace shoal::runtime {

/// What stands behind a `Plan`. A run in progress holds the program alone.
struct PlanState {
  std::shared_ptr<const QueueState> queue;
  std::shared_ptr<Program> program = std::make_shared<Program>();
  std::vector<BlockRef> kept;
  std::vector<std::shared_ptr<const PlanState>> inner;  ///< For what those keep.
  PlanMemory memory;

  // Of itself and the plans that it runs:
  std::vector<std::shared_ptr<Alarm>> alarms;
  int depth = 1;
  bool forks = false;
  std::size_t branches = 0;  ///< Of the widest fork.
};

}  // namespace shoal::runtime
