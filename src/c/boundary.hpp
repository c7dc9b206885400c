#pragma once

#include <shoal/shoal.h>
#include <shoal/detail/function.hpp>
#include <shoal/error.hpp>
#include <shoal/queue.hpp>

#include <exception>
#include <vector>

// NOLINTNEXTLINE(readability-identifier-naming)
struct shoal_queue_s {
  shoal::Queue queue;
  /// For each plan that is being made, the first failure of a call in it.
  std::vector<std::exception_ptr> plans = {};
};

// Where exceptions end, and become a status and the thread's message.
namespace shoal::c {

/// Runs one call of the C API, with the place that was given for it.
shoal_status guard(detail::FunctionRef<SourceLocation> body) noexcept;

/// The same for a call on a queue. Its failure also spoils the plan that the queue is making.
shoal_status guard(const char* name, shoal_queue queue,
                   detail::FunctionRef<Queue&, SourceLocation> body) noexcept;

[[noreturn]] void refuse(const char* call, const std::string& cause);

/// What a handle or the address of a result points to.
template <class T>
T& given(const char* call, const char* name, T* pointer) {
  if (pointer == nullptr) {
    refuse(call, std::string(name) + " is NULL");
  }
  return *pointer;
}

}  // namespace shoal::c
