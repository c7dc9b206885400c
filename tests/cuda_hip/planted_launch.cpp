#include "planted_launch.hpp"

#include "gpu/kernels/arguments.hpp"

#include <gtest/gtest.h>

namespace shoal::test {

void launch_code(const gpu_double::KernelCode& code, bool mended, Launch launch) {
  gpu::Arguments arguments;
  arguments.blocks = launch.blocks;
  arguments.solves = mended;
  gpu_double::run_grid(code, &arguments, launch.blocks, launch.abilities);
}

void expect_report(const gpu_double::KernelCode& code, const std::string& report, Launch launch) {
  EXPECT_DEATH(launch_code(code, false, launch), "kernel [^\n]*Planted<[^\n]*fetches: " + report);
}

}  // namespace shoal::test
