#pragma once

#include "backend/backend.hpp"
#include "cpu/kernel_set.hpp"
#include "support/fork.hpp"

#include <memory>

namespace shoal::sim {

/// What all simulated devices share. One lock orders them, so they run the same way every time.
struct Machine {
  cpu::Isa isa;
  backend::Workers& workers;
  ForkSafeMutex mutex;
};

/// A stream that runs its work as late as it may: when somebody waits for it or polls it, or when
/// too much is pending.
std::unique_ptr<backend::Stream> make_stream(Machine& machine);

}  // namespace shoal::sim
