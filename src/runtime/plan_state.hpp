#pragma once

#include "runtime/block_ref.hpp"
#include "runtime/command.hpp"

#include <memory>
#include <variant>
#include <vector>

namespace shoal::runtime {

struct PlanState {
  struct Fork {
    Index lanes;
  };
  struct Revolve {};
  struct Join {};
  using Nested = std::shared_ptr<const PlanState>;
  using Step = std::variant<Command, Fork, Revolve, Join, Nested>;

  std::shared_ptr<const QueueState> queue;
  std::vector<Step> steps;
  bool forks = false;  ///< Itself, or in a plan that it runs.
  std::vector<BlockRef> kept;
};

}  // namespace shoal::runtime
