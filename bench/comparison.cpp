#include "comparison.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <limits>
#include <utility>

namespace shoal::bench {
namespace {

using measure::Operation;
using measure::Routine;
using measure::Type;

constexpr double dgemm_target = 1;
constexpr double others_target = 2;

bool is_standard(const measure::Cell& cell) {
  const auto [routine, type] = cell.operation;
  return type == (is_hermitian(routine) ? Type::z : Type::d) && !cell.shape.mixed &&
         cell.shape.working_set == measure::BatchShape{}.working_set &&
         std::ranges::find(standard_sizes, cell.shape.size) != standard_sizes.end();
}

struct Group {
  std::string name;
  std::function<bool(Operation)> holds;
  std::optional<double> target{};
  int routines = 1;  ///< How many the target is set over.
};

std::optional<Mean> mean_of(const Group& group, std::span<const Comparison> comparisons) {
  int cells = 0;
  int busy_cells = 0;
  double logarithms = 0;
  double worst = std::numeric_limits<double>::infinity();
  bool standard = true;
  for (const Comparison& comparison : comparisons) {
    const std::optional<double> speedup = comparison.speedup();
    if (speedup && group.holds(comparison.cell.operation)) {
      ++cells;
      busy_cells += comparison.cell.busy ? 1 : 0;
      logarithms += std::log(*speedup);
      worst = std::min(worst, *speedup);
      standard = standard && is_standard(comparison.cell);
    }
  }
  if (cells == 0) {
    return std::nullopt;
  }
  const bool complete = standard && cells == group.routines * std::ssize(standard_sizes);
  return Mean{group.name, cells,      std::exp(logarithms / cells),
              worst,      busy_cells, complete ? group.target : std::nullopt};
}

}  // namespace

std::optional<double> Comparison::speedup() const {
  std::optional<double> lowest;
  for (const std::optional<measure::Timing>& peer : peers) {
    if (peer) {
      const double ratio = peer->median / shoal.median;
      lowest = std::min(lowest.value_or(ratio), ratio);
    }
  }
  return lowest;
}

Comparison compare(Queue& queue, const Peers& peers, const measure::Workload& workload,
                   const measure::Method& method) {
  // The peers work on the same buffers as Shoal, so these must be of a kind that the host may
  // touch.
  measure::Operands operands{queue, workload, MemoryKind::unified};
  std::vector<measure::Contender> contenders{
      {"Shoal", measure::shoal_runner(operands, method.calls_per_sync)}};
  std::vector<std::size_t> entered;
  for (std::size_t i = 0; i < peers.size(); ++i) {
    if (std::optional<measure::Runner> runner = peers[i]->runner(operands)) {
      contenders.push_back({peers[i]->name(), std::move(*runner)});
      entered.push_back(i);
    }
  }

  Comparison comparison;
  comparison.cell = measure::measure_cell(operands, contenders, method);
  comparison.shoal = comparison.cell.timings.front();
  comparison.peers.resize(peers.size());
  for (std::size_t i = 0; i < entered.size(); ++i) {
    comparison.peers[entered[i]] = comparison.cell.timings[i + 1];
  }
  return comparison;
}

std::vector<Mean> geometric_means(std::span<const Comparison> comparisons) {
  std::vector<Group> groups;
  int others = 0;
  for (const Comparison& comparison : comparisons) {
    const Operation operation = comparison.cell.operation;
    if (std::ranges::none_of(groups, [&](const Group& group) { return group.holds(operation); })) {
      const bool is_gemm = operation.routine == Routine::gemm;
      groups.push_back({name(operation),
                        [operation](Operation other) { return other == operation; },
                        is_gemm ? std::optional{dgemm_target} : std::nullopt});
      others += is_gemm ? 0 : 1;
    }
  }
  if (others > 1) {
    groups.push_back({"all but gemm",
                      [](Operation other) { return other.routine != Routine::gemm; }, others_target,
                      8});
  }

  std::vector<Mean> means;
  for (const Group& group : groups) {
    if (std::optional<Mean> mean = mean_of(group, comparisons)) {
      means.push_back(std::move(*mean));
    }
  }
  return means;
}

}  // namespace shoal::bench
