#include "bench.hpp"

#include <shoal/queue.hpp>
#include <shoal/version.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <iostream>

#include "devices.hpp"
#include "measure/cell.hpp"
#include "output.hpp"
#include "progress.hpp"

namespace shoal::cli {
namespace {

using measure::Cell;

struct Task {
  measure::Operation operation;
  measure::BatchShape shape;
};

/// Everything that can be refused is refused here, before any time is spent.
std::vector<Task> list_tasks(const BenchOptions& options) {
  using Sizes = std::vector<measure::Extent>;
  Sizes sizes(options.sizes.size());
  std::ranges::transform(options.sizes, sizes.begin(), measure::parse_extent);
  if (sizes.empty()) {
    sizes = options.mixed ? Sizes{64} : Sizes{4, 8, 16, 32, 64};
  }
  std::vector<Task> tasks;
  for (const auto operation : measure::select_operations(options.routines, options.types)) {
    for (const measure::Extent size : sizes) {
      const measure::BatchShape shape{.size = size, .mixed = options.mixed, .count = options.count};
      measure::require_memory(operation, shape);
      tasks.push_back({operation, shape});
    }
  }
  return tasks;
}

std::vector<Cell> measure_tasks(const Device& device, const std::vector<Task>& tasks,
                                const measure::Method& method) {
  Queue queue{device};
  Progress progress{static_cast<int>(tasks.size())};
  std::vector<Cell> cells;
  for (const Task& task : tasks) {
    progress.advance(
        fmt::format("{}, size {}", name(task.operation), measure::label(task.shape.size)));
    const measure::Workload workload = measure::make_workload(task.operation, task.shape);
    measure::Operands operands{queue, workload, MemoryKind::device};
    const std::array contenders{measure::Contender{
        to_string(device.id()), measure::shoal_runner(operands, method.calls_per_sync)}};
    cells.push_back(measure::measure_cell(operands, contenders, method));
  }
  return cells;
}

Json to_json(const Cell& cell) {
  const measure::Timing& timing = cell.timings.front();
  return {{"routine", cell.operation.routine->name},
          {"type", measure::letter(cell.operation.type)},
          {"size", cell.shape.size.m},
          {"m", cell.shape.size.m},
          {"n", cell.shape.size.n},
          {"k", cell.shape.size.k},
          {"mixed", cell.shape.mixed},
          {"count", cell.count},
          {"working_set_bytes", cell.working_set},
          {"flops", cell.work.flops},
          {"bytes", cell.work.bytes},
          {"calls_per_round", timing.calls},
          {"seconds", timing.median},
          {"spread", timing.spread()},
          {"gflops", cell.gflops(timing)},
          {"gbytes_per_second", cell.gbytes_per_second(timing)},
          {"limit",
           {{"gflops", cell.limit_gflops()},
            {"set_by", cell.bound()},
            {"peak_gflops", cell.limits.flops_per_second * 1e-9},
            {"bandwidth_gbytes_per_second", cell.limits.bytes_per_second * 1e-9}}},
          {"share_of_limit", cell.share_of_limit(timing)},
          {"busy", cell.busy}};
}

void print_as_json(const Device& device, const measure::Method& method,
                   const std::vector<Cell>& cells) {
  Json document{{"version", version()},
                {"device", describe(device)},
                {"rounds", method.rounds},
                {"calls_per_sync", method.calls_per_sync},
                {"results", Json::array()}};
  for (const Cell& cell : cells) {
    document["results"].push_back(to_json(cell));
  }
  print_json(document);
}

Row to_row(const Cell& cell) {
  const measure::Timing& timing = cell.timings.front();
  return {name(cell.operation),
          cell.size_label(),
          std::to_string(cell.count),
          fmt::format("{:.2f}", cell.gflops(timing)),
          fmt::format("{:.2f}", cell.gbytes_per_second(timing)),
          fmt::format("{:.0f}%", 100 * timing.spread()),
          fmt::format("{:.1f}", cell.limit_gflops()),
          cell.bound(),
          fmt::format("{:.0f}%", 100 * cell.share_of_limit(timing)),
          cell.busy ? "busy" : ""};
}

void print_as_text(const Device& device, const measure::Method& method,
                   const std::vector<Cell>& cells) {
  std::vector<Row> rows(cells.size());
  std::ranges::transform(cells, rows.begin(), to_row);
  std::cout << device.description() << "\n\n";
  print_table({{"routine"},
               {"size", Align::right},
               {"count", Align::right},
               {"GFLOP/s", Align::right},
               {"GB/s", Align::right},
               {"spread", Align::right},
               {"limit", Align::right},
               {"set by"},
               {"of limit", Align::right},
               {""}},
              rows);
  std::cout << fmt::format(
      "\nRates are medians over the rounds ({}), with up to {} calls queued per sync.\n"
      "The limit, in GFLOP/s, is the lower of {}.\n",
      method.rounds, method.calls_per_sync, measure::describe_probes(device.info()));
  if (std::ranges::any_of(cells, &Cell::busy)) {
    std::cout << measure::busy_warning << '\n';
  }
}

}  // namespace

void run_bench(const Device& device, const BenchOptions& options, bool json) {
  const measure::Method method{.rounds = options.rounds};
  const std::vector<Cell> cells = measure_tasks(device, list_tasks(options), method);
  if (json) {
    print_as_json(device, method, cells);
  } else {
    print_as_text(device, method, cells);
  }
}

}  // namespace shoal::cli
