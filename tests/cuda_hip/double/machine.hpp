#pragma once

#include <functional>
#include <string>

// The part of the double that knows no vendor.
namespace gpu_double {

[[noreturn]] void broken(const std::string& rule);

/// What a launch takes for a function: it returns the work, with a copy of the parameter. `check`
/// ends the process unless a kernel could touch an address.
using Kernel = std::function<void()>(const void* parameter, unsigned grid,
                                     void (*check)(const void*));

}  // namespace gpu_double
