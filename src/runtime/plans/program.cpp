#include "runtime/plans/program.hpp"

#include <algorithm>
#include <iterator>

namespace shoal::runtime {

void chain_launches(Program& program, backend::Device& device) {
  for (Program::Step& step : program.steps) {
    if (auto* fork = std::get_if<Program::Fork>(&step)) {
      for (Program& branch : fork->branches) {
        chain_launches(branch, device);
      }
    }
  }
  const auto chained = [&](const Program::Step& step) -> const Launch* {
    const auto* launch = std::get_if<Launch>(&step);
    return launch != nullptr && launch->custom() == nullptr && !launch->is_host_work() &&
                   device.chains(*launch->work)
               ? launch
               : nullptr;
  };
  std::vector<Program::Step> steps;
  if (std::ranges::none_of(program.steps, chained)) {
    return;
  }
  for (auto begin = program.steps.begin(); begin != program.steps.end();) {
    auto whole = std::make_shared<backend::Work>();
    auto end = begin;
    for (; end != program.steps.end() && chained(*end) != nullptr; ++end) {
      whole->parts.push_back(chained(*end)->work);
    }
    if (const std::size_t count = whole->parts.size(); count > 1) {
      whole->operation.name = "plan";
      whole->repeats = true;
      device.prepare(*whole);
      steps.emplace_back(Program::Chain{Launch{std::move(whole)}, count});
    }
    end = std::max(end, begin + 1);
    std::move(std::exchange(begin, end), end, std::back_inserter(steps));
  }
  program.steps = std::move(steps);
}

}  // namespace shoal::runtime
