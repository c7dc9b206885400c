#include "measure/cell.hpp"

#include <shoal/error.hpp>

#include <cmath>
#include <cstddef>
#include <string>

namespace shoal::measure {
namespace {

/// A NaN, an infinity or a subnormal number can change a kernel's speed.
void require_sane_data(Operands& operands) {
  const Workload& workload = operands.workload();
  const testkit::Bytes output = std::move(operands.fetch().output(workload.problem));
  const double smallest = limits(workload.problem.output().type).smallest_normal;
  with_type(real_type(workload.problem.output().type), [&]<class T>(T) {
    for (std::size_t at = 0; at < output.size(); at += sizeof(T)) {
      const double size = std::abs(testkit::load_as<T>(&output[at]).real());
      if (size != 0 && !(std::isfinite(size) && size >= smallest)) {
        throw Error("repeating " + name(workload.operation) +
                    " left values that are not finite and normal, so its times mean nothing");
      }
    }
  });
}

std::function<void()> reset_of(Operands& operands, const Contender& contender) {
  return contender.reset ? contender.reset : [&operands] { operands.reset(); };
}

/// Where a contest's trials stand among all of them.
struct TrialPlaces {
  std::size_t contenders = 0;
  std::size_t peak = 0;  ///< Bandwidth follows it.
  Probes probes;
};

Cell cell_of(const Contest& contest, const TrialPlaces& places, std::span<const Timing> timings) {
  const Workload& workload = contest.operands->workload();
  const std::span own = timings.subspan(places.contenders, contest.contenders.size());
  const Timing peak = timings[places.peak];
  const Timing bandwidth = timings[places.peak + 1];
  // Noise only ever slows a probe down, so a limit is its best round.
  const Limits limits{places.probes.peak.amount / peak.fastest,
                      places.probes.bandwidth.amount / bandwidth.fastest};
  return {.operation = workload.operation,
          .shape = workload.shape,
          .count = workload.problem.count,
          .working_set = workload.working_set,
          .work = workload.work,
          .limits = limits,
          .timings = {own.begin(), own.end()},
          .busy = places.probes.peak.was_starved(peak)};
}

}  // namespace

void require_right_result(Operands& operands, const Contender& contender) {
  const Workload& workload = operands.workload();
  if (!contender.comparable) {
    return;
  }
  reset_of(operands, contender)();
  contender.run(1);
  if (contender.translate) {
    contender.translate();
  }
  if (const testkit::Failure failure = verify(workload.problem, operands.fetch())) {
    throw Error(contender.name + "'s " + name(workload.operation) + " (" +
                label(workload.shape.size) + ", " + name(workload.shape.form) +
                ") is wrong, so it was not timed: " + failure->substr(0, failure->find('\n')));
  }
}

std::vector<Cell> measure_cells(std::span<const Contest> contests, const Method& method) {
  std::vector<Trial> trials;
  std::vector<TrialPlaces> places(contests.size());
  for (std::size_t i = 0; i < contests.size(); ++i) {
    Operands& operands = *contests[i].operands;
    if (i > 0 && contests[i - 1].operands->workload().operation == operands.workload().operation) {
      places[i] = places[i - 1];
    } else {
      places[i].peak = trials.size();
      places[i].probes = make_probes(operands.queue(), operands.workload());
      trials.push_back(places[i].probes.peak.trial);
      trials.push_back(places[i].probes.bandwidth.trial);
    }
    places[i].contenders = trials.size();
    for (const Contender& contender : contests[i].contenders) {
      require_right_result(operands, contender);
      trials.push_back({contender.run, reset_of(operands, contender),
                        method.long_calls ? 1 : safe_repeats,
                        operands.workload().operation.routine->family == testkit::Family::lapack});
    }
  }

  const std::vector<Timing> timings = time_interleaved(trials, method);
  std::vector<Cell> cells;
  for (std::size_t i = 0; i < contests.size(); ++i) {
    require_sane_data(*contests[i].operands);
    cells.push_back(cell_of(contests[i], places[i], timings));
  }
  return cells;
}

Cell measure_cell(Operands& operands, std::span<const Contender> contenders, const Method& method) {
  const Contest contest{&operands, {contenders.begin(), contenders.end()}};
  return measure_cells({&contest, 1}, method).front();
}

}  // namespace shoal::measure
