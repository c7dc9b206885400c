#pragma once

#include "device/backend.hpp"
#include "runtime/queue/failure.hpp"
#include "support/fork.hpp"

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>

namespace shoal::runtime {

class Lane;

/// An event is *issued* when its lane reaches it. On a host device that completes it; on a
/// discrete one it is then in the stream, and its marker tells when it is complete.
class EventState {
 public:
  struct Outcome {
    std::shared_ptr<Failure> failure;
    std::shared_ptr<backend::Marker> marker;
    /// With a marker: the position in the lane that is complete once the marker is.
    std::uint64_t position = 0;
    backend::Device* device = nullptr;  ///< The marker's.
  };

  EventState(const void* queue, std::weak_ptr<Lane> lane, backend::Timing timing) noexcept
      : queue_(queue), lane_(std::move(lane)), timing_(timing) {}
  EventState(const EventState&) = delete;
  EventState& operator=(const EventState&) = delete;
  ~EventState();

  [[nodiscard]] const std::weak_ptr<Lane>& lane() const noexcept { return lane_; }
  [[nodiscard]] bool issued() const noexcept { return issued_.load(std::memory_order_acquire); }
  [[nodiscard]] backend::Timing timing() const noexcept { return timing_; }
  /// When a timed event completed; valid after `sync`.
  [[nodiscard]] backend::Clock::time_point time() const;

  /// What the monitor knows it by, if there is one. It is set before anybody else has the event.
  [[nodiscard]] const backend::Stamp* stamp() const noexcept { return stamp_.get(); }
  void set_stamp(std::shared_ptr<const backend::Stamp> stamp) noexcept {
    stamp_ = std::move(stamp);
  }

  /// Sets the outcome, and resumes the lanes that wait for it.
  void issue(Outcome outcome) noexcept;

  /// Returns false if it is issued already. Otherwise it will resume the lane when it is.
  bool park(Lane& lane) noexcept;

  /// Valid once `park` has returned false or resumed its lane.
  [[nodiscard]] const Outcome& outcome() const noexcept { return outcome_; }

  /// Whether a fork() has cut it off from the thread that would have issued it.
  [[nodiscard]] bool orphaned() const noexcept {
    return generation_ != process_generation() && !issued();
  }

  void sync();
  [[nodiscard]] bool ready() noexcept;

 private:
  /// Waits for the marker, if there is one, and returns the failure of the work in its stream.
  [[nodiscard]] std::shared_ptr<Failure> sync_marker() const noexcept;
  /// The same for a marker that is ready, and a caller that will throw nothing.
  [[nodiscard]] bool stream_failed() const noexcept;
  void note_completion(bool failed) const noexcept;

  const void* const queue_;
  const std::weak_ptr<Lane> lane_;
  const backend::Timing timing_;
  const unsigned generation_ = process_generation();
  std::shared_ptr<const backend::Stamp> stamp_;
  backend::Clock::time_point issued_at_;
  Outcome outcome_;
  std::atomic<bool> issued_{false};

  std::mutex mutex_;
  std::unique_ptr<std::condition_variable> changed_;  // made by the first to sleep
  // A list through the lanes, so that a wait needs no memory. A lane cannot close while it waits.
  Lane* parked_ = nullptr;
  Lane** parked_end_ = &parked_;
};

}  // namespace shoal::runtime
