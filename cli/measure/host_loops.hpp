// The two loops that show what one host thread can do at most.
#pragma once

#include <shoal/index.hpp>

#include <array>
#include <cstdint>
#include <string_view>

namespace shoal::measure {

/// The unit that is streamed: a cache line, and the widest vector.
struct alignas(64) Line {
  std::array<std::uint64_t, 8> words{};
};

struct HostLoops {
  /// Runs `steps` steps of independent multiply-adds in registers, in single or double precision.
  void (*multiply_add)(bool single, Index steps);
  /// The flops of one step in double precision; single precision has twice as many.
  double flops_per_step;
  /// Reads `a`, `c` and, unless it is null, `b`; writes `c`.
  void (*stream)(const Line* a, const Line* b, Line* c, Index count);
};

/// The loops in the instruction set that `DeviceInfo::kernels` names, else in the baseline.
HostLoops host_loops(std::string_view kernels);

}  // namespace shoal::measure
