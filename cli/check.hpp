#pragma once

#include <shoal/device.hpp>

namespace shoal::cli {

/// `shoal check`: validates `device` end to end, and prints a table or JSON to stdout. Returns the
/// exit status: 0 if every check passed, else 1.
int run_check(const shoal::Device& device, bool json);

}  // namespace shoal::cli
