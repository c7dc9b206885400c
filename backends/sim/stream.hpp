#pragma once

#include "device/backend.hpp"
#include "sim/machine.hpp"

#include <memory>

namespace shoal::sim {

/// A stream that runs its work as late as it may: when somebody waits for it or polls it, or when
/// too much is pending. The thread that asks does the work.
std::unique_ptr<backend::Stream> make_stream(Machine& machine);

}  // namespace shoal::sim
