#pragma once

#include "tensor.hpp"

#include <cstdint>
#include <deque>
#include <exception>
#include <functional>

// All of this is used under the GIL.
namespace shoal::python {

/// A CUDA or HIP stream. The default one has the same handle on every device.
using StreamId = std::pair<DeviceId, std::uintptr_t>;

/// An asynchronous call that is not known to be over.
struct Pending {
  Event done;
  std::uint64_t queue = 0;
  std::optional<StreamId> stream;  ///< The queue's, if anyone else knows of it.
  std::vector<std::shared_ptr<Storage>> memory;
  std::function<void()> check;  ///< Throws if the finished call has found a bad item.
  std::uint64_t thread = 0;
};

/// A queue's calls: the arrays of those that are pending, and what the others have found.
class CallLog {
 public:
  /// The calls must be over. It prints a finding that was never raised.
  ~CallLog();

  /// Notes a call that this thread has just queued.
  std::shared_ptr<const Pending> keep(Pending call);
  /// How many calls were ever kept.
  [[nodiscard]] std::uint64_t count() const { return retired_ + pending_.size(); }

  /// Waits for the calls so far, and leaves their failure to the queue.
  void await_last() const;
  /// The first `calls` are over.
  void retire(std::uint64_t calls);
  void retire_finished();

  /// Throws what one of the first `calls` has found, unless a sync has cleared it.
  void raise_finding(std::uint64_t calls);
  /// For a sync. Another thread's finding stays for that thread, which must not take its result for
  /// sound.
  [[nodiscard]] std::exception_ptr clear_findings();

 private:
  struct Finding {
    std::exception_ptr error;
    std::uint64_t call = 0;
    std::uint64_t thread = 0;
    bool raised = false;
    bool cleared = false;
  };

  void retire_first();
  std::exception_ptr first_finding(std::uint64_t calls);

  std::deque<std::shared_ptr<Pending>> pending_;
  std::uint64_t retired_ = 0;
  std::vector<Finding> findings_;  // the first of each thread
};

/// The events behind the calls that a new use of `storage` must follow, but for those in a queue or
/// a stream that orders them anyway.
std::vector<Event> conflicts(const Storage& storage, bool writes, std::uint64_t queue = 0,
                             std::optional<StreamId> stream = std::nullopt);

/// Waits for those events, and then throws as an event behind the last write would.
void await_calls_on(const Storage& storage, bool writes,
                    std::optional<StreamId> stream = std::nullopt);

}  // namespace shoal::python
