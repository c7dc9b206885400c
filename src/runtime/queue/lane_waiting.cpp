// How other threads wait for a lane.

#include "runtime/queue/lane.hpp"
#include "runtime/queue/own_queue.hpp"
#include "support/spin.hpp"

#include <algorithm>
#include <utility>

namespace shoal::runtime {
namespace {

// A producer that is held back waits for half of the backlog, so that it sleeps seldom.
constexpr std::uint64_t hold_at = 512;
constexpr std::uint64_t release_at = 255;

void raise_to(std::atomic<std::uint64_t>& known, std::uint64_t position) {
  std::uint64_t seen = known.load();
  while (seen < position && !known.compare_exchange_weak(seen, position)) {
  }
}

}  // namespace

void Lane::hold_back() {
  if (calls_pushed_ - calls_seen_done_ < hold_at) {
    return;
  }
  const auto pending = [&] { return calls_pushed_ - (calls_seen_done_ = calls_done_.load()); };
  if (pending() < hold_at) {
    return;
  }
  // Each call that has to end is at least one command.
  for (std::uint64_t issued = issued_.load(), calls = pending(); calls > release_at;
       issued = issued_.load(), calls = pending()) {
    wait_until_issued(issued + calls - release_at, std::nullopt);
  }
}

// Fewer calls are pending than may be waited for, so the user's code may be waiting for this
// thread.
void Lane::hold_back_commands() {
  if (position() - issued_.load() > most_commands_ &&
      !wait_until_issued(position() - most_commands_ / 2,
                         Patience{std::chrono::milliseconds(100), true})) {
    most_commands_ *= 2;
  }
}

bool Lane::wait_until_issued(std::uint64_t position, std::optional<Patience> patience) {
  if (spin_until([&] { return issued_.load() >= position; })) {
    return true;
  }
  std::unique_lock lock(mutex_);
  for (;;) {
    wake_at_.store(std::min(wake_at_.load(), position));
    const std::uint64_t before = issued_.load();
    const std::uint64_t steps_before = steps_.load();
    if (before >= position) {
      return true;
    }
    if (!patience) {
      progress_.wait(lock);
    } else if (progress_.wait_for(lock, patience->span) == std::cv_status::timeout) {
      lock.unlock();
      if (is_behind_users_code(patience->minds_bodies) && issued_.load() == before &&
          steps_.load() == steps_before) {
        return false;
      }
      lock.lock();
    }
  }
}

bool Lane::is_behind_users_code(bool bodies_too) {
  for (auto lane = shared_from_this(); lane;) {
    if (InsideQueue::forbids(lane->owner())) {  // it is behind the very code that asks
      return true;
    }
    std::unique_lock lock(lane->mutex_);
    if (const Stall stall = lane->stall_.load(); stall != Stall::event) {
      return stall == Stall::host_function || (bodies_too && stall == Stall::body);
    }
    auto next = lane->awaited_.lock();
    lock.unlock();
    lane = std::move(next);
  }
  return false;
}

bool Lane::wait_for(std::uint64_t position, std::optional<Patience> patience) {
  if (complete(position) && (!exposed() || orphaned())) {
    return true;
  }
  if (!wait_until_issued(position, patience)) {
    return false;
  }
  if (stream_) {
    const std::uint64_t marked = issued_.load();
    std::shared_ptr<backend::Marker> marker;
    try {
      marker = stream_->mark(backend::Timing::off);
      marker->sync();
      note_complete(marked);
    } catch (...) {  // it stays with the stream, for its own queue
      if (marker && marker->ready()) {
        note_complete(marked, true);
      } else if (patience) {  // it is the wait that failed
        return false;
      } else {
        Failure::current(discrete_)->raise();
      }
    }
  }
  return true;
}

void Lane::note_complete(std::uint64_t position, bool failed) noexcept {
  if (failed) {
    raise_to(stream_failed_at_, position);
  }
  raise_to(completed_, position);
}

std::shared_ptr<Failure> Lane::drain() {
  draining_.store(true, std::memory_order_relaxed);
  const auto idle = [this] { return !busy_.load(std::memory_order_acquire); };
  const bool helps = !idle() && !stream_;
  if (helps) {
    ComputePool::instance().help(owner(), idle);
  }
  {
    auto lock = lock_briefly(mutex_);
    progress_.wait(lock, idle);
  }
  if (helps) {
    ComputePool::instance().expect_help();
  }
  draining_.store(false, std::memory_order_relaxed);
  if (stream_) {
    sync_stream();
  }
  drained_at_ = position();
  if (std::exchange(most_commands_, usual_commands) > usual_commands) {
    const std::lock_guard lock(mutex_);
    incoming_ = {};
    current_ = {};
  }
  return std::move(failure_);
}

bool Lane::forked_clean() const noexcept {
  return (stream_ ? completed_ : issued_).load() >= work_pushed_ && !failure_ &&
         stream_failed_at_.load() <= stream_synced_at_.load();
}

}  // namespace shoal::runtime
