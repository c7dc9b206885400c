#pragma once

#include <atomic>
#include <exception>
#include <memory>

namespace shoal::runtime {

/// What went wrong in queued work. The lanes and events that it has reached share it, and it is
/// logged if the last of them goes before anybody has seen it.
class Failure {
 public:
  explicit Failure(std::exception_ptr exception) noexcept : exception_(std::move(exception)) {}
  Failure(const Failure&) = delete;
  Failure& operator=(const Failure&) = delete;
  ~Failure();

  /// The exception that is being handled.
  static std::shared_ptr<Failure> current() {
    return std::make_shared<Failure>(std::current_exception());
  }

  [[noreturn]] void raise() {
    seen_.store(true, std::memory_order_relaxed);
    std::rethrow_exception(exception_);
  }

 private:
  std::exception_ptr exception_;
  std::atomic<bool> seen_{false};
};

/// For work that was pending when the process forked, as the child sees it.
std::shared_ptr<Failure> lost_in_fork();

}  // namespace shoal::runtime
