#pragma once

#include "backend/operation.hpp"

namespace shoal::runtime {

class DeviceState;

/// A copy between any two memories, as a queue on `device` has to do it.
backend::Copy route_copy(const DeviceState& device, const void* from, void* to, Index bytes);

/// Does a staged copy before it returns.
void copy_through_host(const backend::Copy& copy);

/// Throws `InvalidArgument` if the address is in the own memory of a device other than `device`.
void refuse_foreign(const DeviceState& device, const char* call, const void* address);

}  // namespace shoal::runtime
