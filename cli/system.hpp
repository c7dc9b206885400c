// What a bug report needs to say of the machine.
#pragma once

#include "output.hpp"

namespace shoal::cli {

/// The operating system, the processor, the compiler, and the variables that steer Shoal or a
/// vendor's runtime. It holds no name of a host or a user, unless one of those variables does.
Json describe_system();

}  // namespace shoal::cli
