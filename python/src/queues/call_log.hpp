#pragma once

#include "queues/pending.hpp"

#include <unistd.h>

#include <cstdint>
#include <deque>

// All of this is used under the GIL.
namespace shoal::python {

/// A queue's calls: the arrays of those that are pending, and what the others have found.
class CallLog {
 public:
  CallLog();
  /// The calls must be over.
  ~CallLog();

  /// Notes a call that this thread has just queued, as that many of the library's.
  std::shared_ptr<const Pending> keep(Pending call, std::size_t commands);
  /// Notes an event that the queue has recorded, or that it waits for behind `calls`.
  void note_event(const Calls& calls = {});
  /// How many calls were ever kept.
  [[nodiscard]] std::uint64_t count() const { return retired_ + pending_.size(); }
  /// The calls that the queue's next work will follow directly.
  [[nodiscard]] const Calls& latest() const { return latest_; }

  /// Waits while too many calls are pending, or while they keep too much memory alive.
  void hold_back();
  /// The first `calls` are over.
  void retire(std::uint64_t calls);
  void retire_finished();

  [[nodiscard]] Findings& findings() { return findings_; }
  /// Whether a wait has passed over a failure of the queue. This log then answers for printing it.
  [[nodiscard]] bool has_failure() const { return failure_ != nullptr; }
  /// The queue's sync is about to raise its failure, if it has one.
  void forget_failure();

 private:
  struct Entry {
    std::shared_ptr<const Pending> call;
    std::uint64_t commands_before = 0;
  };

  void add_bytes(const Pending& call);
  void retire_first();
  [[nodiscard]] std::size_t excess_by_commands() const;
  [[nodiscard]] std::size_t excess_by_memory();

  std::deque<Entry> pending_;
  Calls latest_;
  std::uint64_t retired_ = 0;
  std::uint64_t commands_ = 0;
  std::uint64_t bytes_since_census_ = 0;
  std::vector<const void*> large_in_last_call_;
  Findings findings_;
  std::shared_ptr<PassedFailure> failure_;
  pid_t process_ = getpid();
};

/// The calls that a new use of `storage` must follow, but for those in a queue or a stream that
/// orders them anyway.
std::vector<std::shared_ptr<const Pending>> conflicts(
    const Storage& storage, bool writes, std::uint64_t queue = 0,
    std::optional<StreamId> stream = std::nullopt);

/// Waits for those calls, and then throws as an event behind the last write would.
void await_calls_on(const Storage& storage, bool writes,
                    std::optional<StreamId> stream = std::nullopt);

}  // namespace shoal::python
