#pragma once

#include "ops/operation.hpp"

namespace shoal::runtime {

class DeviceState;

/// A copy between any two memories, as a queue on `device` has to do it. Throws `InvalidArgument`
/// if they overlap.
backend::Copy route_copy(const DeviceState& device, const char* call, const void* from, void* to,
                         Index bytes);
/// The same for views. Throws `InvalidArgument` if it is staged, and an operand is on several
/// devices.
backend::Route route_views(const DeviceState& device, const char* call,
                           const backend::Level1& copy);

/// Does a staged copy before it returns.
void copy_through_host(const backend::Operation& operation);

/// Throws `InvalidArgument` if the address is in the own memory of a device other than `device`.
void refuse_foreign(const DeviceState& device, const char* call, const void* address);

}  // namespace shoal::runtime
