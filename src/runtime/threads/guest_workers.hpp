#pragma once

#include "device/workers.hpp"

namespace shoal::runtime {

/// The calling thread with the compute pool's help, for a program that also has threads of its own.
/// It takes no more threads than MKL would, and never waits for one.
backend::Workers& guest_workers();

}  // namespace shoal::runtime
