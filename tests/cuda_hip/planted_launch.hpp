#pragma once

#include "double/machine.hpp"

// Launches of kernels with planted faults. They are apart from the kernels, since a death test
// uses atomics, for which the race detector has no hooks.
namespace shoal::test {

struct Launch {
  gpu_double::Abilities abilities{32, true};
  unsigned blocks = 1;
};

/// The kernel finds `mended` in its arguments' `solves`.
void launch_code(const gpu_double::KernelCode& code, bool mended, Launch launch);

/// Expects the kernel, unmended, to end the process with a report that matches.
void expect_report(const gpu_double::KernelCode& code, const std::string& report, Launch launch);

}  // namespace shoal::test
