#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <vector>

// All of this is used under the GIL.
namespace shoal::python {

/// One of Python's threads.
struct Caller {
  bool has_ended = false;
};

std::shared_ptr<const Caller> this_caller();

/// The bad items that a queue's finished calls have found: the first of each thread, for as long as
/// somebody can still be told of it.
class Findings {
 public:
  Findings() = default;
  Findings(const Findings&) = delete;
  Findings& operator=(const Findings&) = delete;
  /// Prints those that were never raised.
  ~Findings();

  /// Whether that thread has one that no sync has cleared.
  [[nodiscard]] bool has_open(const Caller& caller) const;
  /// `call` counts the queue's calls from 1.
  void add(std::exception_ptr error, std::uint64_t call, std::shared_ptr<const Caller> caller);

  /// Throws what one of the first `calls` has found, unless a sync has cleared it.
  void raise(std::uint64_t calls);
  /// For a sync, which must raise the result. Another thread's finding stays for that thread, which
  /// must not take its result for sound.
  [[nodiscard]] std::exception_ptr clear();
  /// Drops what only a thread that has ended could have been told.
  void prune();

 private:
  struct Finding {
    std::exception_ptr error;
    std::uint64_t call = 0;
    std::shared_ptr<const Caller> caller;
    bool raised = false;
    bool cleared = false;
  };

  std::exception_ptr first(std::uint64_t calls);

  std::vector<Finding> findings_;  // in the order of their calls
};

}  // namespace shoal::python
