#include "options.hpp"

#include <shoal/error.hpp>

#include <fmt/format.h>

#include <algorithm>

#include "peers/peer.hpp"

namespace shoal::bench {
namespace {

template <class Range, class Value>
bool contains(const Range& range, const Value& value) {
  return std::ranges::find(range, value) != range.end();
}

/// Parses each word, and keeps the first of equal values.
template <class T>
std::vector<T> parse_each(const std::vector<std::string>& words, T (*parse)(std::string_view)) {
  std::vector<T> values;
  for (const std::string& word : words) {
    if (const T value = parse(word); !contains(values, value)) {
      values.push_back(value);
    }
  }
  return values;
}

std::vector<measure::Operation> operations_of(const Options& options) {
  const std::vector<std::string> usual{options.suite.empty() ? "level3" : "all"};
  return measure::select_operations(options.routines.empty() ? usual : options.routines,
                                    options.types);
}

std::vector<Heat> described_heats(const Options& options) {
  Grid grid{.operations = operations_of(options),
            .sizes = parse_each(options.sizes, measure::parse_extent),
            .shape = {.mixed = options.mixed},
            .peers = {peer_keys.begin(), peer_keys.end()},
            .method = {.sample = measure::Seconds{0.008}}};
  if (grid.sizes.empty()) {
    grid.sizes = options.mixed ? std::vector<measure::Extent>{64}
                               : std::vector<measure::Extent>{4, 8, 13, 16, 32, 64};
  }
  if (!options.forms.empty()) {
    grid.forms = parse_each(options.forms, measure::parse_form);
  }
  return heats_of(grid);
}

std::vector<Heat> narrowed_suite(const Options& options, const DeviceInfo& info) {
  if (options.suite == "avx2" && info.kernels != "avx2") {
    throw InvalidArgument("the avx2 suite needs SHOAL_CPU_ISA=avx2");
  }
  const auto operations = operations_of(options);
  const auto sizes = parse_each(options.sizes, measure::parse_extent);
  const bool any_operation = options.routines.empty() && options.types.empty();
  const auto is_wanted = [&](const Entry& entry) {
    return (any_operation || contains(operations, entry.operation)) &&
           (sizes.empty() || contains(sizes, entry.shape.size));
  };
  std::vector<Heat> heats = suite(options.suite, info.threads.value_or(1));
  std::erase_if(heats,
                [&](const Heat& heat) { return std::ranges::none_of(heat.entries, is_wanted); });
  return heats;
}

void override_with(const Options& options, Heat& heat) {
  heat.method.calls_per_sync = options.calls_per_sync;
  if (options.rounds > 0) {
    heat.method.rounds = options.rounds;
  }
  if (options.sample_ms > 0) {
    heat.method.sample = std::chrono::milliseconds{options.sample_ms};
  }
  for (Entry& entry : heat.entries) {
    if (options.count > 0) {
      entry.shape.count = options.count;
    }
    if (options.working_set > 0) {
      entry.shape.working_set = options.working_set;
    }
    if (!options.peers.empty()) {
      std::erase_if(entry.peers,
                    [&](const std::string& key) { return !contains(options.peers, key); });
    }
  }
}

}  // namespace

std::string peer_names() { return fmt::format("{}", fmt::join(peer_keys, ", ")); }

std::vector<Heat> heats_of(const Options& options, const DeviceInfo& info) {
  for (const std::string& key : options.peers) {
    if (key != "none" && !contains(peer_keys, key)) {
      throw InvalidArgument("unknown peer \"" + key + "\": use " + peer_names() + " or none");
    }
  }
  std::vector<Heat> heats =
      options.suite.empty() ? described_heats(options) : narrowed_suite(options, info);
  if (heats.empty()) {
    throw InvalidArgument(options.suite.empty() ? "none of these routines has such a form"
                                                : "the suite has no such cell");
  }
  for (Heat& heat : heats) {
    override_with(options, heat);
    for (const Entry& entry : heat.entries) {
      measure::require_memory(entry.operation, entry.shape);
    }
  }
  return heats;
}

std::vector<std::string> peers_in(const std::vector<Heat>& heats) {
  std::vector<std::string> keys;
  for (const std::string_view key : peer_keys) {
    const auto has_peer = [key](const Entry& entry) { return contains(entry.peers, key); };
    if (std::ranges::any_of(
            heats, [&](const Heat& heat) { return std::ranges::any_of(heat.entries, has_peer); })) {
      keys.emplace_back(key);
    }
  }
  return keys;
}

}  // namespace shoal::bench
