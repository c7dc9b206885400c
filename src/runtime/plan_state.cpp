#include "runtime/plan_state.hpp"

#include <algorithm>
#include <iterator>

namespace shoal::runtime {

void fuse(PlanState& plan, backend::Device& device) {
  const auto fusible = [&](const PlanState::Step& step) -> const Launch* {
    const auto* launch = std::get_if<Launch>(std::get_if<Command>(&step));
    return launch != nullptr && launch->custom() == nullptr && !launch->is_host_work() &&
                   device.fuses(*launch->work)
               ? launch
               : nullptr;
  };
  std::vector<PlanState::Step> steps;
  if (std::ranges::none_of(plan.steps, fusible)) {
    return;
  }
  for (auto begin = plan.steps.begin(); begin != plan.steps.end();) {
    auto whole = std::make_shared<backend::Work>();
    auto end = begin;
    for (; end != plan.steps.end() && fusible(*end) != nullptr; ++end) {
      whole->parts.push_back(fusible(*end)->work);
    }
    if (const std::size_t count = whole->parts.size(); count > 1) {
      whole->operation.name = "plan";
      whole->repeats = true;
      device.prepare(*whole);
      steps.emplace_back(PlanState::Fused{Launch{std::move(whole)}, count});
    }
    end = std::max(end, begin + 1);
    std::move(std::exchange(begin, end), end, std::back_inserter(steps));
  }
  plan.steps = std::move(steps);
}

}  // namespace shoal::runtime
