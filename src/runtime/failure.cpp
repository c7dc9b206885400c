#include "runtime/failure.hpp"

#include "support/text.hpp"

#include <shoal/error.hpp>

namespace shoal::runtime {

Failure::~Failure() {
  if (seen_.load(std::memory_order_relaxed)) {
    return;
  }
  constexpr const char* unseen = "queued work failed, and no sync() saw it";
  try {
    std::rethrow_exception(exception_);
  } catch (const std::exception& error) {
    warn(unseen, error.what());
  } catch (...) {
    warn(unseen, "an exception that is not a std::exception");
  }
}

std::shared_ptr<Failure> lost_in_fork() {
  return std::make_shared<Failure>(std::make_exception_ptr(
      DeviceError("work that was pending when the process forked does not run in the child; "
                  "call sync() before fork()")));
}

}  // namespace shoal::runtime
