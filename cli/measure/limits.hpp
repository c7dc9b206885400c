// How fast a device could possibly run a workload.
#pragma once

#include <shoal/device_info.hpp>
#include <shoal/queue.hpp>

#include <algorithm>
#include <string>

#include "measure/timing.hpp"
#include "measure/workload.hpp"

namespace shoal::measure {

/// A trial that does a known amount of work in each call.
struct Probe {
  Trial trial;
  double amount = 0;
  int threads = 0;  ///< How many host threads it keeps busy, if it runs on the host.

  /// Whether its threads had to wait for cores, because something else was running.
  [[nodiscard]] bool was_starved(const Timing& timing) const {
    return timing.cores < 0.8 * threads;
  }
};

struct Probes {
  Probe peak;       ///< Its amount is in flops.
  Probe bandwidth;  ///< Its amount is in bytes.
};

/// For a device that computes on the host: a multiply-add loop, and a streaming loop over arrays as
/// large as the workload's operands, both in the device's instruction set and on as many threads.
Probes host_probes(const DeviceInfo& info, const Workload& workload);

/// For any device, through its queue: one real gemm of order `gemm_order`, and a copy within the
/// device over as much memory as the workload's operands.
Probes queued_probes(Queue& queue, const Workload& workload, Index gemm_order = 4096);

/// Whichever of the two suits the queue's device.
Probes make_probes(Queue& queue, const Workload& workload);

/// What `make_probes` measures on such a device, in words.
std::string describe_probes(const DeviceInfo& info);

struct Limits {
  double flops_per_second = 0;
  double bytes_per_second = 0;

  [[nodiscard]] bool is_bandwidth_bound(Work work) const {
    return work.bytes / bytes_per_second > work.flops / flops_per_second;
  }
  /// The least time that `work` can take.
  [[nodiscard]] double seconds(Work work) const {
    return std::max(work.flops / flops_per_second, work.bytes / bytes_per_second);
  }
};

}  // namespace shoal::measure
