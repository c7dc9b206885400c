#pragma once

#include <utility>

namespace shoal::runtime {

/// Marks the calling thread as running the user's code for a queue, which would hang if it waited
/// for that queue.
class InsideQueue {
 public:
  /// A null queue changes nothing.
  explicit InsideQueue(const void* queue) noexcept
      : outer_(queue != nullptr ? std::exchange(innermost, queue) : innermost) {}
  InsideQueue(const InsideQueue&) = delete;
  InsideQueue& operator=(const InsideQueue&) = delete;
  ~InsideQueue() { innermost = outer_; }

  static const void* current() noexcept { return innermost; }

  /// Throws if the calling thread is inside `queue`.
  static void refuse(const void* queue, const char* call) {
    if (queue == innermost) [[unlikely]] {
      raise(call);
    }
  }

 private:
  [[noreturn]] static void raise(const char* call);

  static inline constinit thread_local const void* innermost = nullptr;
  const void* outer_;
};

}  // namespace shoal::runtime
