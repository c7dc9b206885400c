// The command line of shoal-bench-peers, and the cells that it asks for.
#pragma once

#include <shoal/device_info.hpp>

#include <string>
#include <vector>

#include "suites.hpp"

namespace shoal::bench {

/// What is empty or zero was not given.
struct Options {
  std::vector<std::string> routines;
  std::vector<std::string> types;
  std::vector<std::string> sizes;
  std::vector<std::string> forms;
  std::vector<std::string> peers;
  std::string suite;
  bool mixed = false;
  Index count = 0;
  Index working_set = 0;
  int rounds = 0;
  int sample_ms = 0;
  int calls_per_sync = measure::Method{}.calls_per_sync;
  bool retry = false;
  bool check = false;
  bool markdown = false;
  std::string json;
};

/// Everything that can be refused is refused here, before any time is spent.
std::vector<Heat> heats_of(const Options& options, const DeviceInfo& info);

/// The keys of the peers that take part in any of them.
std::vector<std::string> peers_in(const std::vector<Heat>& heats);

/// The keys of all peers, with commas between them.
std::string peer_names();

}  // namespace shoal::bench
