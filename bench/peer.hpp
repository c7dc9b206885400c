#pragma once

#include <optional>
#include <string>
#include <vector>

#include "measure/operands.hpp"
#include "measure/timing.hpp"

namespace shoal::bench {

/// Another library that Shoal is measured beside.
class Peer {
 public:
  Peer() = default;
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
  virtual ~Peer() = default;

  /// The heading of its column.
  [[nodiscard]] virtual std::string name() const = 0;
  /// What was really loaded and how it is set up, a fact to a line.
  [[nodiscard]] virtual std::vector<std::string> facts() const = 0;
  /// Its best way to run the workload on these operands, which the host can touch; nothing if it
  /// lacks the routine. The peer and the operands outlive the runner.
  [[nodiscard]] virtual std::optional<measure::Runner> runner(measure::Operands& operands) = 0;
};

}  // namespace shoal::bench
