#pragma once

#include "arrays/tensor.hpp"
#include "queues/findings.hpp"

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

// Asynchronous calls, and waits for them that Ctrl-C can end. All of this is used under the GIL.
namespace shoal::python {

/// A CUDA or HIP stream. The default one has the same handle on every device.
using StreamId = std::pair<DeviceId, std::uintptr_t>;

/// A failure of queued work that a wait has passed over. The library takes it for seen from then
/// on, so this prints it in the end, unless it has been raised in Python.
class PassedFailure {
 public:
  /// One object stands for a failure in all the queues that it has reached.
  static std::shared_ptr<PassedFailure> of(const std::string& message);
  static void note_raised(std::string_view message);

  explicit PassedFailure(std::string message) : message_(std::move(message)) {}
  PassedFailure(const PassedFailure&) = delete;
  PassedFailure& operator=(const PassedFailure&) = delete;
  ~PassedFailure();

  void note_raised() { raised_ = true; }

 private:
  std::string message_;
  bool raised_ = false;
};

/// Those that are over have expired.
using Calls = std::vector<std::weak_ptr<const Pending>>;

/// An asynchronous call that is not known to be over.
struct Pending {
  Event done;
  std::uint64_t queue = 0;
  std::optional<StreamId> stream;  ///< The queue's, if anyone else knows of it.
  std::vector<std::shared_ptr<Storage>> memory;
  std::function<void()> check;  ///< Throws if the finished call has found a bad item.
  std::shared_ptr<const Caller> caller;
  Calls after;               ///< The calls, of any queue, that it follows directly.
  std::uint64_t number = 0;  ///< Among the calls of all queues, from `next_call_number`.
  mutable std::shared_ptr<PassedFailure> failure;
};

std::uint64_t next_call_number();

/// Waits for the calls and for all that they follow, one by one, and runs Python's signal handlers
/// in between. It throws what a handler raises, and leaves the calls' own failures to their queues.
void await(const Calls& calls);
/// Waits for a call that is over or nearly so, and says whether it has run without a failure.
bool has_run(const Pending& call);

/// Runs Python's signal handlers. If one raises, this gives up waiting and throws.
void check_signals();
/// The user wants no more waiting for the calls so far, unless they ask for it by a sync.
void give_up_waiting();
/// Whether that holds for all of these that are pending, and one is.
bool are_given_up(const Calls& calls);

}  // namespace shoal::python
