// One cell of a benchmark's table: one workload, its contenders and its limit.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "measure/limits.hpp"
#include "measure/operands.hpp"
#include "measure/timing.hpp"

namespace shoal::measure {

inline constexpr const char* busy_warning =
    "Rows marked busy did not get a core for each thread: measure them again on an idle machine.";

struct Contender {
  std::string name;
  Runner run;
  std::function<void()> reset{};  ///< Its own way to restore the output, if it has one.
  /// Brings its results into Shoal's form before they are judged. It is not timed.
  std::function<void()> translate{};
  bool comparable = true;  ///< If not, it computes something easier, and is not judged.
};

struct Cell {
  Operation operation;
  BatchShape shape;
  Index count = 0;
  Index working_set = 0;
  Work work;
  Limits limits;
  std::vector<Timing> timings;  ///< One for each contender, in their order.
  /// Whether other programs took the cores. A contender that waits at a barrier then runs a hundred
  /// times slower, so the cell says nothing.
  bool busy = false;

  [[nodiscard]] double gflops(const Timing& timing) const {
    return work.flops / timing.median * 1e-9;
  }
  [[nodiscard]] double gbytes_per_second(const Timing& timing) const {
    return work.bytes / timing.median * 1e-9;
  }
  [[nodiscard]] double limit_gflops() const { return work.flops / limits.seconds(work) * 1e-9; }
  [[nodiscard]] double share_of_limit(const Timing& timing) const {
    return limits.seconds(work) / timing.median;
  }
  /// What sets the limit: "bandwidth" or "peak".
  [[nodiscard]] const char* bound() const {
    return limits.is_bandwidth_bound(work) ? "bandwidth" : "peak";
  }
  /// The size of its items, such as "16", "64x4x32" or "1-64".
  [[nodiscard]] std::string size_label() const {
    return (shape.mixed ? "1-" : "") + label(shape.size);
  }
};

/// Throws `Error` unless one call of the contender gives the right result.
void require_right_result(Operands& operands, const Contender& contender);

/// A workload's operands, and all that are to be timed on them.
struct Contest {
  Operands* operands = nullptr;
  std::vector<Contender> contenders;
};

/// Checks each contender's result, then times them all and the device's limits in the same rounds.
/// Neighbours with the same operation share their limits, so their working sets should be alike.
/// Throws `Error` if a result is wrong, or if repeating the call spoils the data.
std::vector<Cell> measure_cells(std::span<const Contest> contests, const Method& method);

/// The same for one workload.
Cell measure_cell(Operands& operands, std::span<const Contender> contenders, const Method& method);

}  // namespace shoal::measure
