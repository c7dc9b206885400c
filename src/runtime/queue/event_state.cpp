#include "runtime/queue/event_state.hpp"

#include "runtime/devices/registry.hpp"
#include "runtime/queue/lane.hpp"
#include "runtime/queue/own_queue.hpp"
#include "support/spin.hpp"

#include <shoal/error.hpp>
#include <shoal/event.hpp>

#include <utility>

namespace shoal {
namespace runtime {

// Destroying a condition variable waits for its sleepers, which a forked child does not have.
EventState::~EventState() {
  if (changed_ && generation_ != process_generation()) {
    abandon(std::move(changed_));
  }
}

void EventState::issue(Outcome outcome) noexcept {
  if (timing_ == backend::Timing::on) {
    issued_at_ = backend::Clock::now();
  }
  Lane* parked = nullptr;
  {
    const auto lock = lock_briefly(mutex_);
    outcome_ = std::move(outcome);
    issued_.store(true, std::memory_order_release);
    parked = std::exchange(parked_, nullptr);
    if (changed_) {
      changed_->notify_all();
    }
  }
  while (parked != nullptr) {
    std::exchange(parked, parked->next_parked)->resume();
  }
}

bool EventState::park(Lane& lane) noexcept {
  if (issued()) {
    return false;
  }
  const auto lock = lock_briefly(mutex_);
  if (issued()) {
    return false;
  }
  lane.next_parked = nullptr;
  *std::exchange(parked_end_, &lane.next_parked) = &lane;
  return true;
}

std::shared_ptr<Failure> EventState::sync_marker() const noexcept {
  try {
    if (outcome_.marker) {
      outcome_.marker->sync();
    }
    return nullptr;
  } catch (...) {
    return Failure::current(outcome_.device);
  }
}

bool EventState::stream_failed() const noexcept {
  try {
    if (outcome_.marker) {
      outcome_.marker->sync();
    }
    return false;
  } catch (...) {  // it stays with the stream
    return true;
  }
}

void EventState::note_completion(bool failed) const noexcept {
  if (const auto lane = outcome_.marker ? lane_.lock() : nullptr) {
    lane->note_complete(outcome_.position, failed);
  }
  poison_released();
  if (stamp_) {
    stamp_->awaited();
  }
}

backend::Clock::time_point EventState::time() const {
  return outcome_.marker ? outcome_.marker->time().value() : issued_at_;
}

void EventState::sync() {
  if (orphaned()) {
    lost_in_fork()->raise();
  }
  if (!issued()) {
    InsideQueue::refuse(queue_, "Event::sync");
    if (!spin_until([&] { return issued(); })) {
      std::unique_lock lock(mutex_);
      if (!changed_) {
        changed_ = std::make_unique<std::condition_variable>();
      }
      changed_->wait(lock, [&] { return issued(); });
    }
  }
  if (const auto failure = sync_marker()) {
    if (outcome_.marker->ready()) {  // or else it is the wait that failed
      note_completion(true);
    }
    failure->raise();
  }
  note_completion(false);
  if (outcome_.failure) {
    outcome_.failure->raise();
  }
}

bool EventState::ready() noexcept {
  if (!issued()) {
    return orphaned();
  }
  if (outcome_.marker && !outcome_.marker->ready()) {
    return false;
  }
  // Only on a monitored device does a forked child go on, and need to know how the work ended.
  note_completion(stamp_ && stream_failed());
  return true;
}

}  // namespace runtime

void Event::sync() const {
  if (state_) {
    state_->sync();
  }
}

bool Event::ready() const noexcept { return !state_ || state_->ready(); }

std::chrono::duration<double> elapsed(const Event& from, const Event& to) {
  const auto& first = detail::Access::state(from);
  const auto& second = detail::Access::state(to);
  if (!first || !second) {
    throw InvalidArgument(std::string("elapsed: the ") + (first ? "second" : "first") +
                          " event did not come from Queue::record(), so it has no time");
  }
  first->sync();
  second->sync();
  return second->time() - first->time();
}

}  // namespace shoal
