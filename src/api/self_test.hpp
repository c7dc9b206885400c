#pragma once

#include <shoal/device.hpp>

namespace shoal::runtime {

/// Whether the backend has never run on the hardware that it is for.
bool is_untested_on_hardware(DeviceType type);

/// Runs a few small calls whose results are exact, once in a process, and logs a failure.
bool passes_self_test(const Device& device);

}  // namespace shoal::runtime
