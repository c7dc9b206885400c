#pragma once

#include "ops/operation.hpp"

namespace shoal::runtime {

class DeviceState;

/// A copy between any two memories, as a queue on `device` has to do it. Throws `InvalidArgument`
/// if they overlap.
ops::Copy copy_between(const DeviceState& device, const char* call, const void* from, void* to,
                       Index bytes);
/// The same for views. Throws `InvalidArgument` if it is staged, and an operand is on several
/// devices.
ops::Ends ends_of(const DeviceState& device, const char* call, const ops::Level1& copy);

/// Does a staged copy before it returns.
void copy_through_host(const ops::Operation& operation);

/// Throws `InvalidArgument` if the address is in the own memory of a device other than `device`.
void refuse_foreign(const DeviceState& device, const char* call, const void* address);

}  // namespace shoal::runtime
