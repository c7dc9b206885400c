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
  /// Does what the next `steps` steps do, unless somebody has to hear of each.
  struct Fused {
    Command whole;
    std::size_t steps;
  };
  using Nested = std::shared_ptr<const PlanState>;
  using Step = std::variant<Command, Fork, Revolve, Join, Nested, Fused>;

  std::shared_ptr<const QueueState> queue;
  std::vector<Step> steps;
  bool forks = false;  ///< Itself, or in a plan that it runs.
  std::vector<BlockRef> kept;
};

/// Lets the device run each stretch of its own work as one, such as a CUDA graph.
void fuse(PlanState& plan, backend::Device& device);

}  // namespace shoal::runtime
