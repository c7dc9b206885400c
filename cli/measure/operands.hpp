// A workload's data on a device, and Shoal's call on it.
#pragma once

#include <shoal/buffer.hpp>
#include <shoal/queue.hpp>

#include <cstddef>

#include "measure/host_array.hpp"
#include "measure/timing.hpp"
#include "measure/workload.hpp"

namespace shoal::measure {

/// Every contender works on these same buffers, so none gains by alignment or page placement.
/// The queue and the workload must outlive it.
class Operands {
 public:
  Operands(Queue& queue, const Workload& workload, MemoryKind kind);

  [[nodiscard]] Queue& queue() const { return *queue_; }
  [[nodiscard]] const Workload& workload() const { return *workload_; }
  [[nodiscard]] const std::byte* a() const { return a_.data(); }
  [[nodiscard]] const std::byte* b() const { return b_.data(); }
  [[nodiscard]] std::byte* c() { return c_.data(); }

  /// Gives the output its first values again. Blocks.
  void reset();
  /// The output as it is now. Blocks.
  [[nodiscard]] HostArray output() const;

 private:
  Queue* queue_;
  const Workload* workload_;
  Buffer<std::byte> a_;
  Buffer<std::byte> b_;
  Buffer<std::byte> c_;
};

/// Shoal's public call, with its checks, and a `sync()` after every `calls_per_sync` calls and
/// after the last. The operands must outlive the runner.
Runner shoal_runner(Operands& operands, int calls_per_sync);

}  // namespace shoal::measure
