#include "report.hpp"

#include <shoal/version.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdio>
#include <utility>

namespace shoal::bench {
namespace {

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string times(double ratio) { return fmt::format("{:.2f}x", ratio); }

std::string verdict(const Mean& mean) {
  if (!mean.target) {
    return "";
  }
  if (mean.busy_cells > 0) {
    return fmt::format("{:g}x, unknown", *mean.target);
  }
  return fmt::format("{:g}x, {}", *mean.target, mean.speedup >= *mean.target ? "met" : "MISSED");
}

}  // namespace

void Report::begin(const Device& device, const Peers& peers, const measure::Method& method,
                   Index working_set) {
  const DeviceInfo& info = device.info();
  print_fact("CPU", std::array{info.name, fmt::format("threads for each contender: {}",
                                                      info.threads.value_or(1))});
  print_fact("Shoal", std::array{fmt::format("{}, {} kernels", version(), info.kernels),
                                 fmt::format("up to {} calls queued per sync, checks included",
                                             method.calls_per_sync)});
  for (const auto& peer : peers) {
    print_fact(peer->name(), peer->facts());
  }
  print_fact("Data", std::array{fmt::format("{:g} MiB of square, column-major matrices",
                                            static_cast<double>(working_set) / (1U << 20U))});
  print_fact("Rates",
             std::array{fmt::format("GFLOP/s, the median of {} interleaved rounds", method.rounds),
                        std::string{"spread is the rounds' range over their median"}});
  print_fact("Limit", std::array{fmt::format("the lower of {}, in the same rounds",
                                             measure::describe_probes(info))});

  std::vector<Column> columns{{"routine", 7}, {"n", 5}, {"count", 7}, {"Shoal", 7}, {"spread", 6}};
  for (const auto& peer : peers) {
    columns.insert(columns.end(), {{peer->name(), 8}, {"spread", 6}});
  }
  columns.insert(columns.end(),
                 {{"speed-up", 8}, {"limit", 6}, {"set by", 9}, {"of limit", 8}, {"", 4}});
  start_table(std::move(columns));
}

void Report::add(const Comparison& comparison) const {
  const measure::Cell& cell = comparison.cell;
  std::vector<std::string> fields{name(cell.operation), cell.size_label(),
                                  std::to_string(cell.count)};
  const auto add_rate = [&](const std::optional<measure::Timing>& timing) {
    fields.push_back(timing ? fmt::format("{:.2f}", cell.gflops(*timing)) : "-");
    fields.push_back(timing ? percent(timing->spread()) : "-");
  };
  add_rate(comparison.shoal);
  for (const auto& peer : comparison.peers) {
    add_rate(peer);
  }
  const std::optional<double> speedup = comparison.speedup();
  fields.insert(
      fields.end(),
      {speedup ? times(*speedup) : "-", fmt::format("{:.1f}", cell.limit_gflops()), cell.bound(),
       percent(cell.share_of_limit(comparison.shoal)), cell.busy ? "busy" : ""});
  print_row(fields);
}

void Report::end(std::span<const Mean> means) {
  start_table(
      {{"speed-up of", 12}, {"cells", 5}, {"worst", 7}, {"geometric mean", 14}, {"target", 11}});
  for (const Mean& mean : means) {
    print_row(std::array{mean.group, std::to_string(mean.cells), times(mean.worst),
                         times(mean.speedup), verdict(mean)});
  }
  if (std::ranges::any_of(means, &Mean::busy_cells)) {
    fmt::print("\n{}\n", measure::busy_warning);
  }
}

void Report::print_fact(const std::string& subject, std::span<const std::string> lines) const {
  std::string text = markdown_ ? fmt::format("- {}: ", subject) : fmt::format("{:<10}", subject);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (i > 0) {
      text += markdown_ ? "; " : fmt::format("\n{:<10}", "");
    }
    text += lines[i];
  }
  fmt::print("{}\n", text);
}

void Report::start_table(std::vector<Column> columns) {
  columns_ = std::move(columns);
  std::vector<std::string> headings;
  std::vector<std::string> rules;
  for (const Column& column : columns_) {
    headings.push_back(column.heading);
    rules.emplace_back(rules.empty() ? "---" : "---:");
  }
  fmt::print("\n");
  print_row(headings);
  if (markdown_) {
    print_row(rules);
  }
}

void Report::print_row(std::span<const std::string> fields) const {
  std::string line = markdown_ ? "|" : "";
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (markdown_) {
      line += fmt::format(" {} |", fields[i]);
    } else if (i == 0) {
      line += fmt::format("{:<{}}", fields[i], columns_[i].width);
    } else {
      line += fmt::format("  {:>{}}", fields[i], columns_[i].width);
    }
  }
  line.erase(line.find_last_not_of(' ') + 1);
  fmt::print("{}\n", line);
  std::fflush(stdout);  // A run is long, and people watch it through pipes.
}

}  // namespace shoal::bench
