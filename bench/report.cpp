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

}  // namespace

std::vector<Fact> gather_facts(const Device& device, const Peers& peers, int calls_per_sync) {
  const DeviceInfo& info = device.info();
  std::vector<Fact> facts{
      {"CPU", {info.name, fmt::format("threads for each contender: {}", info.threads.value_or(1))}},
      {"Shoal",
       {fmt::format("{}, {} kernels", version(), info.kernels), "compiler " __VERSION__,
        fmt::format("up to {} calls queued per sync, checks included", calls_per_sync)}}};
  for (const LoadedPeer& loaded : peers) {
    facts.push_back({loaded.peer->name(), loaded.peer->facts()});
  }
  return facts;
}

void Report::begin(std::span<const Fact> facts, const Peers& peers, std::span<const Heat> heats) {
  for (const Fact& fact : facts) {
    print_fact(fact);
  }
  print_fact({"Rates",
              {"GFLOP/s, the median of interleaved rounds; a peer's is that of its fastest way",
               "spread is the rounds' range over their median: Shoal's, then the best peer's"}});

  int form_width = 0;
  for (const Heat& heat : heats) {
    for (const Entry& entry : heat.entries) {
      form_width = std::max(form_width, static_cast<int>(name(entry.shape.form).size()));
    }
  }
  std::vector<Column> columns{{"routine", 7}, {"size", 12}, {"form", form_width},
                              {"count", 6},   {"Shoal", 7}, {"spread", 6}};
  for (const LoadedPeer& loaded : peers) {
    peers_.push_back(loaded.peer->name());
    columns.push_back({peers_.back(), std::max(8, static_cast<int>(peers_.back().size()))});
  }
  if (!peers_.empty()) {
    columns.insert(columns.end(), {{"spread", 6}, {"speed-up", 8}});
  }
  columns.insert(columns.end(), {{"limit", 6}, {"set by", 9}, {"of limit", 8}, {"", 4}});
  start_table(std::move(columns));
}

void Report::add(const Comparison& comparison) const {
  const measure::Cell& cell = comparison.cell;
  const auto rate = [&](const measure::Timing& timing) {
    return fmt::format("{:.2f}", cell.gflops(timing));
  };
  std::vector<std::string> fields{name(cell.operation),   cell.size_label(),
                                  name(cell.shape.form),  std::to_string(cell.count),
                                  rate(comparison.shoal), percent(comparison.shoal.spread())};
  for (const std::string& peer : peers_) {
    const auto result = std::ranges::find(comparison.peers, peer, &PeerResult::peer);
    fields.push_back(result != comparison.peers.end() ? rate(result->timing) : "-");
  }
  if (const PeerResult* best = comparison.best_peer()) {
    fields.insert(fields.end(), {percent(best->timing.spread()), times(*comparison.speedup())});
  } else if (!peers_.empty()) {
    fields.insert(fields.end(), {"-", "-"});
  }
  fields.insert(fields.end(),
                {fmt::format("{:.1f}", cell.limit_gflops()), cell.bound(),
                 percent(cell.share_of_limit(comparison.shoal)), cell.busy ? "busy" : ""});
  print_row(fields);
}

void Report::end(std::span<const Comparison> comparisons) {
  const std::vector<Mean> means = geometric_means(comparisons);
  if (!means.empty()) {
    start_table({{"speed-up of", 18}, {"cells", 5}, {"worst", 7}, {"geometric mean", 14}});
  }
  for (const Mean& mean : means) {
    print_row(
        std::array{mean.group, std::to_string(mean.cells), times(mean.worst), times(mean.speedup)});
  }
  if (std::ranges::any_of(comparisons, &measure::Cell::busy, &Comparison::cell)) {
    fmt::print("\n{}\n", measure::busy_warning);
  }
}

void Report::print_fact(const Fact& fact) const {
  std::string text =
      markdown_ ? fmt::format("- {}: ", fact.subject) : fmt::format("{:<10}", fact.subject);
  for (std::size_t i = 0; i < fact.lines.size(); ++i) {
    if (i > 0) {
      text += markdown_ ? "; " : fmt::format("\n{:<10}", "");
    }
    text += fact.lines[i];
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
