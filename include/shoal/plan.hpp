#pragma once

#include <shoal/detail/access.hpp>

#include <memory>

namespace shoal {

namespace runtime {
struct PlanState;
}

/// Calls that were checked and prepared once by `Queue::plan`, for `Queue::run` to replay.
/// Copies share it, and it may be destroyed while it runs.
class Plan {
 public:
  /// A plan with no calls, which any queue can run.
  Plan() noexcept = default;

 private:
  friend detail::Access;
  explicit Plan(std::shared_ptr<const runtime::PlanState> state) noexcept
      : state_(std::move(state)) {}
  std::shared_ptr<const runtime::PlanState> state_;
};

}  // namespace shoal
