#include "runtime/failure.hpp"

#include "backend/backend.hpp"
#include "support/text.hpp"

#include <shoal/error.hpp>

namespace shoal::runtime {

Failure::~Failure() {
  if (!seen_.load(std::memory_order_relaxed)) {
    warn("queued work failed, and no sync() saw it", message_of(exception_));
  }
}

std::shared_ptr<Failure> lost_in_fork() {
  return std::make_shared<Failure>(std::make_exception_ptr(DeviceError(backend::lost_in_fork)));
}

}  // namespace shoal::runtime
