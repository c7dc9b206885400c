#pragma once

#include "testkit/routine.hpp"

namespace shoal::testkit {

/// Two routines, each a fused function whose steps a problem's seed draws. In `program` some items
/// fail, and the output of `summed_program` may be summed.
std::span<const Routine> random_programs();

}  // namespace shoal::testkit
