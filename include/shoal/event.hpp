#pragma once

#include <shoal/detail/access.hpp>
#include <shoal/detail/export.hpp>

#include <chrono>
#include <memory>

namespace shoal {

namespace runtime {
class EventState;
}

/// A point in a queue's order, from `Queue::record()`. Copies share it, any thread may use it,
/// and it may outlive its queue.
class SHOAL_API Event {
 public:
  /// An event that is complete from the start.
  Event() noexcept = default;

  /// Blocks until the work before the event has run, and throws that work's failure, if any.
  void sync() const;
  /// Whether `sync()` would return, or throw, without waiting.
  [[nodiscard]] bool ready() const noexcept;

 private:
  friend detail::Access;
  explicit Event(std::shared_ptr<runtime::EventState> state) noexcept : state_(std::move(state)) {}
  std::shared_ptr<runtime::EventState> state_;
};

/// The time on the device from one recorded event to another, of any queues; negative if `to` came
/// first. It calls `sync()` on both, and throws `InvalidArgument` for one that was not recorded.
SHOAL_API std::chrono::duration<double> elapsed(const Event& from, const Event& to);

}  // namespace shoal
