#include "runtime/memory/fence.hpp"

#include "runtime/queue/own_queue.hpp"

#include <algorithm>
#include <thread>

namespace shoal::runtime {

bool Fence::Point::wait(Patience patience) const {
  if (passed()) {
    return true;
  }
  if (InsideQueue::forbids(lane->owner())) {
    return false;
  }
  if (!patience.minds_bodies || !lane->exposed()) {
    return lane->wait_for(position, patience) && passed();
  }
  // The user's own work in the stream may be waiting for the caller, and a driver has no timed
  // wait.
  const auto deadline = backend::Clock::now() + patience.span;
  const Point end{lane, position, marker ? marker : lane->mark()};
  while (!end.passed() && backend::Clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
  if (end.passed()) {
    lane->note_complete(position);
  }
  return passed();
}

std::optional<Fence::Point> Fence::obstacle() const noexcept {
  if (auto earlier = log ? log->obstacle(entries) : std::nullopt) {
    return earlier;
  }
  return point.passed() ? std::nullopt : std::optional(point);
}

// A lane's entry moves on in place until a fence relies on it, so without releases the log has one
// entry for each lane.
void ForkLog::turn(Index from, const std::shared_ptr<Lane>& to) {
  if (from >= std::ssize(latest_)) {
    latest_.resize(from + 1);
  }
  Latest& latest = latest_[from];
  latest.lane = current_;
  std::list<Fence::Point> fresh;
  std::unique_lock lock(mutex_);
  if (latest.number <= sealed_) {
    lock.unlock();
    latest.entry = &fresh.emplace_back(Fence::Point{current_});
    lock.lock();
    open_.splice(open_.end(), fresh);
    latest.number = passed_ + open_.size();
  }
  latest.entry->position = current_->position();
  current_ = to;
}

// The entries stay, since what they stand for comes before all of the next fork.
bool ForkLog::restart(const std::shared_ptr<Lane>& main_lane) noexcept {
  const std::lock_guard lock(mutex_);
  current_ = main_lane;
  return sealed_ == 0;
}

bool ForkLog::place(Fence& fence, std::span<const std::shared_ptr<Lane>> exposed) noexcept {
  std::list<Fence::Point> marked;
  try {
    if (!std::ranges::all_of(exposed, [&](const std::shared_ptr<Lane>& lane) {
          return marked.emplace_back().move_to_end_of(lane);
        })) {
      return false;
    }
  } catch (const std::bad_alloc&) {
    return false;
  }
  Fence::Point end;
  {
    const std::lock_guard lock(mutex_);
    open_.splice(open_.end(), marked);
    fence.entries = sealed_ = passed_ + open_.size();
    end = {current_, current_->position()};
  }
  fence.point = std::move(end);
  return true;
}

std::optional<Fence::Point> ForkLog::obstacle(std::uint64_t entries) noexcept {
  if (generation_ != process_generation()) {
    return std::nullopt;
  }
  const std::lock_guard lock(mutex_);
  for (; passed_ < entries; ++passed_, open_.pop_front()) {
    if (!open_.front().passed()) {
      return open_.front();
    }
  }
  return std::nullopt;
}

}  // namespace shoal::runtime
