// The settings that the peers and their OpenMP runtime read as they load.
#pragma once

#include <shoal/device_info.hpp>

#include <string>
#include <vector>

namespace shoal::bench {

/// Gives the peers the device's threads and their best kernels, or AVX2 if `SHOAL_CPU_ISA` holds
/// Shoal to that. Some were loaded before `main`, so if a variable has to change, it starts the
/// program again with the same arguments and does not return.
void enter_peer_environment(const DeviceInfo& info, char** argv);

/// The OpenMP runtime and those variables, a fact to a line.
std::vector<std::string> environment_facts(const DeviceInfo& info);

/// For `Method::pause`. OpenMP's threads spin from a parallel loop until this is called.
void park_threads();

}  // namespace shoal::bench
