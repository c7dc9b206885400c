// `shoal devices`
#pragma once

#include <shoal/device.hpp>

#include "output.hpp"

namespace shoal::cli {

/// A device's id and properties. One that it cannot report is null.
Json describe(const Device& device);

/// The status of each backend.
Json describe_backends();

/// Lists the devices, and says why each absent backend is absent.
void run_devices(bool json, bool verbose);

}  // namespace shoal::cli
