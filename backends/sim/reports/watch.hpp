#pragma once

#include "sim/machine.hpp"

namespace shoal::sim {

/// From now on, reports the host's faults in the machine's memory, and its leaks at exit. The
/// machine must never be destroyed.
void watch_process(Machine& machine);

}  // namespace shoal::sim
