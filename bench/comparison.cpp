#include "comparison.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <deque>
#include <utility>

namespace shoal::bench {
namespace {

/// An entry's data, with Shoal and then each way of each of its peers ready to run on it.
struct Lineup {
  // The peers work on the same buffers as Shoal, so the host must be able to touch them.
  Lineup(Queue& queue, const Peers& peers, const Entry& entry, int calls_per_sync)
      : workload(measure::make_workload(entry.operation, entry.shape)),
        operands(queue, workload, MemoryKind::unified),
        contenders{{"Shoal", measure::shoal_runner(operands, calls_per_sync)}} {
    for (const auto& [key, peer] : peers) {
      if (std::ranges::count(entry.peers, key) > 0) {
        for (measure::Contender& way : peer->ways(operands)) {
          ways.push_back({peer->name(), way.name, {}, way.comparable});
          way.name = peer->name() + " (" + way.name + ")";
          contenders.push_back(std::move(way));
        }
      }
    }
  }

  measure::Workload workload;
  measure::Operands operands;
  std::vector<measure::Contender> contenders;
  std::vector<PeerResult> ways;
};

// A peer's kernels are made beforehand. Shoal makes its own as a list of mixed sizes is repeated.
void let_shoal_settle(Lineup& lineup) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds{250};
  for (int calls = 1; std::chrono::steady_clock::now() < end; calls = std::min(2 * calls, 64)) {
    lineup.contenders.front().run(calls);
    lineup.operands.reset();
  }
}

Comparison comparison_of(const Lineup& lineup, const measure::Cell& cell) {
  Comparison comparison{cell, cell.timings.front(), {}};
  for (std::size_t i = 0; i < lineup.ways.size(); ++i) {
    PeerResult result = lineup.ways[i];
    result.timing = cell.timings[i + 1];
    if (comparison.peers.empty() || comparison.peers.back().peer != result.peer) {
      comparison.peers.push_back(result);
    } else if (result.timing.median < comparison.peers.back().timing.median) {
      comparison.peers.back() = result;
    }
  }
  return comparison;
}

}  // namespace

const PeerResult* Comparison::best_peer() const {
  const auto best = std::ranges::min_element(peers, {}, [](const PeerResult& result) {
    return std::pair{!result.comparable, result.timing.median};
  });
  return best == peers.end() || !best->comparable ? nullptr : &*best;
}

std::optional<double> Comparison::speedup() const {
  const PeerResult* best = best_peer();
  return best != nullptr ? std::optional{best->timing.median / shoal.median} : std::nullopt;
}

std::vector<Comparison> compare(Queue& queue, const Peers& peers, const Heat& heat) {
  // Tens of milliseconds on a few cores.
  constexpr double long_call_flops = 8e9;
  measure::Method method = heat.method;
  method.long_calls = true;
  std::deque<Lineup> lineups;  // which must not move
  std::vector<measure::Contest> contests;
  for (const Entry& entry : heat.entries) {
    Lineup& lineup = lineups.emplace_back(queue, peers, entry, method.calls_per_sync);
    if (entry.shape.mixed && entry.operation.routine->family == testkit::Family::level3) {
      let_shoal_settle(lineup);
    }
    contests.push_back({&lineup.operands, lineup.contenders});
    method.long_calls = method.long_calls && lineup.workload.work.flops > long_call_flops;
  }

  const std::vector<measure::Cell> cells = measure::measure_cells(contests, method);
  std::vector<Comparison> comparisons(cells.size());
  std::ranges::transform(lineups, cells, comparisons.begin(), comparison_of);
  for (std::size_t i = 0; i < comparisons.size(); ++i) {
    comparisons[i].group = heat.entries[i].group;
  }
  return comparisons;
}

void mark_slowed(std::span<Comparison> cells, std::span<const Comparison> earlier) {
  if (earlier.empty()) {
    return;
  }
  const auto double_peak = [](const Comparison& comparison) {
    const measure::Cell& cell = comparison.cell;
    return cell.limits.flops_per_second / (measure::is_single(cell.operation.type) ? 2 : 1);
  };
  std::vector<double> peaks(earlier.size());
  std::ranges::transform(earlier, peaks.begin(), double_peak);
  const auto median = peaks.begin() + std::ssize(peaks) / 2;
  std::ranges::nth_element(peaks, median);
  for (Comparison& comparison : cells) {
    comparison.cell.busy = comparison.cell.busy || double_peak(comparison) < 0.7 * *median;
  }
}

int check_results(Queue& queue, const Peers& peers, const Heat& heat) {
  int checked = 0;
  for (const Entry& entry : heat.entries) {
    Lineup lineup{queue, peers, entry, heat.method.calls_per_sync};
    for (const measure::Contender& contender : lineup.contenders) {
      measure::require_right_result(lineup.operands, contender);
      ++checked;
    }
  }
  return checked;
}

std::vector<Mean> geometric_means(std::span<const Comparison> comparisons) {
  std::vector<Mean> means;
  for (const Comparison& comparison : comparisons) {
    if (const std::optional<double> speedup = comparison.speedup()) {
      const std::string group = name(comparison.cell.operation) + comparison.group;
      auto mean = std::ranges::find(means, group, &Mean::group);
      if (mean == means.end()) {
        mean = means.insert(mean, {group, 0, 0, *speedup});
      }
      ++mean->cells;
      mean->speedup += std::log(*speedup);
      mean->worst = std::min(mean->worst, *speedup);
    }
  }
  for (Mean& mean : means) {
    mean.speedup = std::exp(mean.speedup / mean.cells);
  }
  return means;
}

}  // namespace shoal::bench
