// Reads the command line.
#pragma once

#include <optional>
#include <string>

#include "bench.hpp"

namespace shoal::cli {

enum class Command { devices, check, bench };

struct Arguments {
  Command command = Command::devices;
  bool json = false;
  bool verbose = false;
  std::optional<std::string> device;  ///< Without it, `Device::best()`.
  BenchOptions bench;
};

/// Gives nothing once it has answered `--help` or `--version`. Throws `InvalidArgument`.
std::optional<Arguments> parse_arguments(int argc, const char* const* argv);

/// Whether `--json` is there, even on a command line that does not parse.
bool asks_for_json(int argc, const char* const* argv);

}  // namespace shoal::cli
