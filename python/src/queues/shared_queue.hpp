#pragma once

#include "queues/call_log.hpp"

#include <unistd.h>

#include <mutex>

namespace shoal::python {

/// A queue that Python's threads may share, with the log of its calls. Every member is called under
/// the GIL, and lets go of it to wait.
class SharedQueue {
 public:
  explicit SharedQueue(Queue queue, std::optional<std::uintptr_t> adopted = std::nullopt);
  /// It waits for the work, unless Ctrl-C has ended the wait for that. The queue and the arrays are
  /// then abandoned to the work.
  ~SharedQueue();
  /// Lets go of the abandoned queues whose work is over.
  static void close_abandoned();

  /// One that nobody else uses, for a call without `queue=`. It must be idle when it is let go.
  static std::shared_ptr<SharedQueue> borrow(DeviceId device);

  [[nodiscard]] Device device() const { return device_; }
  /// It is recursive, since a call runs the user's `__dlpack__` and destructors.
  [[nodiscard]] std::unique_lock<std::recursive_timed_mutex> lock();
  /// Only under the lock.
  [[nodiscard]] Queue& queue() { return queue_; }
  /// Nothing unless the device is CUDA's or HIP's.
  [[nodiscard]] std::optional<std::uintptr_t> stream();
  [[nodiscard]] const std::shared_ptr<CallLog>& log() const { return log_; }

  void sync();
  /// Notes a call that was just queued.
  std::shared_ptr<const Pending> keep(Pending call, std::size_t commands);

 private:
  Queue queue_;
  Device device_;
  std::optional<std::uintptr_t> stream_;
  std::recursive_timed_mutex mutex_;
  bool adopted_;
  pid_t process_ = getpid();
  std::shared_ptr<CallLog> log_ = std::make_shared<CallLog>();
};

}  // namespace shoal::python
