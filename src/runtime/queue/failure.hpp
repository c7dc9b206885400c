#pragma once

#include "device/backend.hpp"
#include "support/fork.hpp"

#include <atomic>
#include <exception>
#include <memory>

namespace shoal::runtime {

/// What went wrong in queued work. The lanes, streams and events that it has reached share it. It
/// is logged if the last of them goes, or the process exits, before anybody has seen it.
class Failure {
 public:
  /// All failures that come of a lost device count as one, whose flag is `loss_seen`.
  explicit Failure(std::exception_ptr exception, std::atomic<bool>* loss_seen = nullptr) noexcept;
  Failure(const Failure&) = delete;
  Failure& operator=(const Failure&) = delete;
  ~Failure();

  /// The exception that is being handled, from work on `device` if that is known. Without the
  /// memory to keep it, it becomes an `OutOfMemory`.
  static std::shared_ptr<Failure> current(backend::Device* device = nullptr) noexcept;

  [[noreturn]] void raise() {
    seen_.store(true, std::memory_order_relaxed);
    std::rethrow_exception(exception_);
  }

 private:
  friend struct LiveFailures;
  void log_if_unseen() noexcept;

  std::exception_ptr exception_;
  std::atomic<bool> own_seen_{false};
  std::atomic<bool>& seen_;
  const unsigned generation_ = process_generation();
  Failure* next_ = nullptr;
  Failure** link_ = nullptr;  // what points to it in the list of live failures
};

/// A stream keeps what its work throws, and passes it on to other streams. Under the permit that
/// this returns, that is a handle to one `Failure`, which `Failure::current` finds again.
std::shared_ptr<backend::Permit> sharing_failures(std::shared_ptr<backend::Permit> permit,
                                                  backend::Device& device);

/// For work that was pending when the process forked, as the child sees it.
std::shared_ptr<Failure> lost_in_fork();

/// Throws an `OutOfMemory` that was made in advance, for when no message can be put together.
[[noreturn]] void raise_out_of_host_memory();

}  // namespace shoal::runtime
