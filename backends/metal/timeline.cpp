#include "metal/timeline.hpp"

namespace shoal::metal {

std::uint64_t Timeline::start() {
  const std::lock_guard lock(mutex_);
  pending_.emplace_back();
  return reached_ + pending_.size();
}

void Timeline::end(std::uint64_t ticket) {
  const std::lock_guard lock(mutex_);
  pending_.at(ticket - reached_ - 1).ended = true;
  for (; !pending_.empty() && pending_.front().ended; ++reached_) {
    pending_.front().point->reached = backend::Clock::now();
    pending_.pop_front();
  }
  progress_.notify_all();
}

std::shared_ptr<const Timeline::Point> Timeline::latest() {
  const std::lock_guard lock(mutex_);
  return pending_.empty() ? std::make_shared<Point>(Point{backend::Clock::now()})
                          : pending_.back().point;
}

std::optional<backend::Clock::time_point> Timeline::time_of(const Point& point) const {
  const std::lock_guard lock(mutex_);
  return point.reached;
}

void Timeline::wait_for(const Point& point) {
  std::unique_lock lock(mutex_);
  progress_.wait(lock, [&] { return point.reached.has_value(); });
}

}  // namespace shoal::metal
