#pragma once

#include "runtime/queue/queue_state.hpp"
#include "support/host/platform.hpp"

#include <shoal/error.hpp>

#include <new>
#include <stdexcept>
#include <string>

namespace shoal::ops {

/// Has `lower` fill in an operation, and runs or queues it if that returns true.
template <class Lower>
void submit_lowered(runtime::QueueState& state, const char* name, SourceLocation where,
                    const Lower& lower) {
  // Scalars are tested and converted on this thread.
  const platform::StandardFloatMode float_mode;
  const auto refuse_size = [name] {
    return OutOfMemory(std::string(name) + ": the host has no memory for this batch's descriptors");
  };
  const auto lower_into = [&](ops::Operation& operation) {
    operation.name = name;
    operation.where = where;
    try {
      return lower(operation, state.plan_memory_for(name, where));
    } catch (const std::bad_alloc&) {
      throw refuse_size();
    } catch (const std::length_error&) {
      throw refuse_size();
    }
  };
  if (const backend::HostDevice* device = state.computes_in_place()) {
    if (ops::Operation operation; lower_into(operation)) {
      const ops::Ends* ends = operation.ends();
      ends != nullptr && ends->staged ? state.submit(std::move(operation))
                                      : device->compute(operation, backend::Serial::instance());
    }
  } else if (auto work = std::make_shared<backend::Work>(); lower_into(work->operation)) {
    state.submit(std::move(work));
  }
}

}  // namespace shoal::ops
