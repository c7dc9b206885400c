// A workload's data on a device, and Shoal's call on it.
#pragma once

#include <shoal/queue.hpp>

#include "testkit/runner.hpp"

#include <cstddef>
#include <functional>
#include <string_view>

#include "measure/timing.hpp"
#include "measure/workload.hpp"

namespace shoal::measure {

/// Every contender works on these same buffers, so none gains by alignment or page placement.
/// The queue and the workload must outlive it.
class Operands {
 public:
  /// Runs the routine's factorisation, if it has one. Blocks.
  Operands(Queue& queue, const Workload& workload, MemoryKind kind);

  [[nodiscard]] Queue& queue() const { return arguments_.queue; }
  [[nodiscard]] const Workload& workload() const { return workload_; }

  /// The first element of an operand's item.
  [[nodiscard]] std::byte* address(std::string_view operand, Index item = 0) const;

  /// Queues Shoal's public call, with its checks. Its views and pointers are listed already.
  void call() const { workload_.operation.routine->call(arguments_); }
  /// Gives the results their first values again. Blocks.
  void reset();
  /// All memory as it is now. Blocks.
  testkit::Outcome fetch() { return staged_.fetch(); }

 private:
  const Workload& workload_;
  testkit::Staged staged_;
  testkit::Arguments arguments_;
};

/// Repeats `call`, with a `sync()` after every `calls_per_sync` calls and after the last.
Runner queued_runner(Queue& queue, std::function<void()> call, int calls_per_sync);

/// That, for Shoal's call or for a plan of it. The operands must outlive the runner.
Runner shoal_runner(Operands& operands, int calls_per_sync);

}  // namespace shoal::measure
