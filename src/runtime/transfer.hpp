#pragma once

#include "backend/operation.hpp"
#include "runtime/queue_state.hpp"

namespace shoal::runtime {

/// Queues a copy between any two memories. What the queue's own device cannot reach travels
/// through the host, on the queue's helper thread.
void submit_copy(QueueState& queue, const backend::Copy& copy, SourceLocation where);

/// Throws `InvalidArgument` if the address is in the own memory of a device other than `device`.
void refuse_foreign(const DeviceState& device, const char* call, const void* address);

}  // namespace shoal::runtime
