#pragma once

#include "device/monitor.hpp"
#include "sim/machine.hpp"

#include <memory>

namespace shoal::sim {

/// Follows the order of every queue's calls, and has each operation inspected.
std::unique_ptr<backend::Monitor> make_monitor(Machine& machine);

}  // namespace shoal::sim
