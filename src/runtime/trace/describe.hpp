#pragma once

#include "device/backend.hpp"

#include <shoal/observer.hpp>

namespace shoal::runtime {

/// What observers are told of a piece of work, apart from its id and its queue.
OperationRecord describe(const backend::Work& work, const backend::Device& device);

}  // namespace shoal::runtime
