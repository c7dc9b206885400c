#pragma once

#include "ops/operation.hpp"

namespace shoal::runtime {

class DeviceState;

/// A copy between any two memories, as a queue on `device` has to do it. Throws `InvalidArgument`
/// if they overlap.
ops::Copy copy_between(const DeviceState& device, const char* call, const void* from, void* to,
                       Index bytes);
/// Finds the ends of a copy of views, or makes it one of bytes if it is contiguous. Returns false
/// if it copies memory onto itself. Throws `InvalidArgument` if it is staged, and an operand is on
/// several devices.
bool settle_copy(const DeviceState& device, ops::Operation& operation);

/// Does a staged copy before it returns.
void copy_through_host(const ops::Operation& operation);

/// Throws `InvalidArgument` if the address is in the own memory of a device other than `device`.
void refuse_foreign(const DeviceState& device, const char* call, const void* address);

}  // namespace shoal::runtime
