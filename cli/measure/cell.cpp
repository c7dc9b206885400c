#include "measure/cell.hpp"

#include <shoal/error.hpp>

#include <fmt/format.h>

#include "measure/verify.hpp"

namespace shoal::measure {
namespace {

void require_right_result(Operands& operands, const Contender& contender) {
  const Workload& workload = operands.workload();
  operands.reset();
  contender.run(1);
  if (const auto item = first_wrong_item(workload, operands.output())) {
    throw Error(fmt::format("{}'s {} is wrong in item {}, of order {}, so it was not timed",
                            contender.name, name(workload.operation), *item,
                            workload.items[*item].order));
  }
}

void require_sane_data(const Operands& operands) {
  const Operation operation = operands.workload().operation;
  if (!is_finite_and_normal(operands.output(), operation.type)) {
    throw Error(
        fmt::format("repeating {} left values that are not finite and normal, so its "
                    "times mean nothing",
                    name(operation)));
  }
}

}  // namespace

Cell measure_cell(Operands& operands, std::span<const Contender> contenders, const Method& method) {
  const Workload& workload = operands.workload();
  std::vector<Trial> trials;
  for (const Contender& contender : contenders) {
    require_right_result(operands, contender);
    trials.push_back({contender.run, [&operands] { operands.reset(); }, safe_repeats});
  }
  const Probes probes = make_probes(operands.queue(), workload);
  trials.push_back(probes.peak.trial);
  trials.push_back(probes.bandwidth.trial);

  std::vector<Timing> timings = time_interleaved(trials, method);
  require_sane_data(operands);

  const Timing peak = timings[contenders.size()];
  const Timing bandwidth = timings[contenders.size() + 1];
  timings.resize(contenders.size());
  // Noise only ever slows a probe down, so a limit is its best round.
  const Limits limits{probes.peak.amount / peak.fastest,
                      probes.bandwidth.amount / bandwidth.fastest};
  return {.operation = workload.operation,
          .shape = workload.shape,
          .count = workload.count(),
          .working_set = workload.working_set(),
          .work = workload.work,
          .limits = limits,
          .timings = std::move(timings),
          .busy = probes.peak.was_starved(peak)};
}

}  // namespace shoal::measure
