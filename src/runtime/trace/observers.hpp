#pragma once

#include <shoal/detail/function.hpp>
#include <shoal/observer.hpp>

#include <atomic>
#include <memory>
#include <vector>

namespace shoal::runtime {

/// The observers that were attached at some moment.
class Audience {
 public:
  /// Whether any is attached now. It costs one load.
  static bool exists() noexcept { return attached.load(std::memory_order_relaxed); }
  static void attach(std::shared_ptr<Observer> observer);
  static void detach(const Observer* observer) noexcept;

  /// Those that are attached now.
  Audience();

  /// Calls `tell` for each, and logs what it throws.
  void each(detail::FunctionRef<Observer&> tell) const noexcept;

 private:
  using List = std::vector<std::shared_ptr<Observer>>;
  struct Roll;

  static inline constinit std::atomic<bool> attached{false};
  std::shared_ptr<const List> observers_;
};

/// Announces an allocation when it is made, and the release when it is destroyed.
class ObservedAllocation {
 public:
  explicit ObservedAllocation(const AllocationRecord& record);
  ObservedAllocation(const ObservedAllocation&) = delete;
  ObservedAllocation& operator=(const ObservedAllocation&) = delete;
  ~ObservedAllocation();

 private:
  Audience audience_;
  AllocationRecord record_;
};

/// Announces an operation when it is made, and its end when it is destroyed. One that is never
/// given an outcome was skipped.
class ObservedOperation {
 public:
  explicit ObservedOperation(OperationRecord record);
  ObservedOperation(const ObservedOperation&) = delete;
  ObservedOperation& operator=(const ObservedOperation&) = delete;
  ~ObservedOperation();

  void set_outcome(const Completion& completion) noexcept { completion_ = completion; }

  /// Runs the work on this thread, and takes the outcome from that.
  void time(detail::FunctionRef<> run);

 private:
  Audience audience_;
  OperationRecord record_;
  std::optional<Completion> completion_;
};

}  // namespace shoal::runtime
