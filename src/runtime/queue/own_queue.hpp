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

  /// Stands for every queue that needs the compute pool, inside a loop that holds its threads.
  static constexpr char all_queues = 0;

  static bool forbids(const void* queue) noexcept {
    return innermost != nullptr && queue != nullptr &&
           (queue == innermost || innermost == &all_queues);
  }

  static void refuse(const void* queue, const char* call) {
    if (forbids(queue)) [[unlikely]] {
      raise(call);
    }
  }

 private:
  [[noreturn]] static void raise(const char* call);

  // Every call reads it. Eight bytes fit the room that the loader keeps for dlopen.
  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local const void* innermost =
      nullptr;
  const void* outer_;
};

}  // namespace shoal::runtime
