#pragma once

#include <cstdint>

namespace gpu_double {

/// Tells which accesses are ordered. Blocks run one after another. From one block barrier to the
/// next, which is a *phase*, so do a block's sub-groups. The clock ticks at each such change and at
/// each barrier of a sub-group, so the time of an access tells who made it.
struct Clock {
  using Time = std::uint32_t;

  Time now = 1;
  // When each of those that are running began.
  Time sub_group = 1;
  Time phase = 1;
  Time block = 1;
  Time launch = 1;

  void pass_sub_group_barrier() { ++now; }
  void begin_sub_group() { sub_group = ++now; }
  void begin_phase() { phase = sub_group = ++now; }
  void begin_block() { block = phase = sub_group = ++now; }
  void begin_launch() { launch = block = phase = sub_group = ++now; }

  [[nodiscard]] bool is_of_another_block(Time time) const { return time - launch < block - launch; }
  [[nodiscard]] bool is_of_another_sub_group(Time time) const {
    return time - phase < sub_group - phase;
  }
};

}  // namespace gpu_double
