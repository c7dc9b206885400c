#include "runtime/event_state.hpp"

#include "runtime/lane.hpp"
#include "support/spin.hpp"

#include <shoal/event.hpp>

namespace shoal {
namespace runtime {

void EventState::issue(Outcome outcome) {
  std::vector<Lane*> parked;
  {
    const auto lock = lock_briefly(mutex_);
    outcome_ = std::move(outcome);
    issued_.store(true, std::memory_order_release);
    parked.swap(parked_);
  }
  changed_.notify_all();
  for (Lane* lane : parked) {
    lane->resume();
  }
}

bool EventState::park(Lane& lane) {
  if (issued()) {
    return false;
  }
  const auto lock = lock_briefly(mutex_);
  if (issued()) {
    return false;
  }
  parked_.push_back(&lane);
  return true;
}

void EventState::note_completion() const noexcept {
  if (const auto lane = outcome_.lane.lock()) {
    lane->note_complete(outcome_.position);
  }
}

void EventState::sync() {
  if (orphaned()) {
    lost_in_fork()->raise();
  }
  if (!issued()) {
    Lane::refuse_own_queue(queue_, "Event::sync");
    if (!spin_until([&] { return issued(); })) {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return issued(); });
    }
  }
  if (outcome_.marker) {
    outcome_.marker->sync();
    note_completion();
  }
  if (outcome_.failure) {
    outcome_.failure->raise();
  }
}

bool EventState::ready() noexcept {
  if (!issued()) {
    return orphaned();
  }
  if (outcome_.marker) {
    if (!outcome_.marker->ready()) {
      return false;
    }
    note_completion();
  }
  return true;
}

}  // namespace runtime

void Event::sync() const {
  if (state_) {
    state_->sync();
  }
}

bool Event::ready() const noexcept { return !state_ || state_->ready(); }

}  // namespace shoal
