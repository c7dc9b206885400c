#include "sim/order/timeline.hpp"

#include "support/fork.hpp"

#include <utility>

namespace shoal::sim {

Timeline::Timeline(QueueRecord record)
    : queue(std::make_shared<QueueRecord>(std::move(record))),
      end_(std::make_shared<Track>(queue, 0)) {}

Timeline::Lane& Timeline::reach(Index lane) {
  while (std::ssize(lanes_) <= lane) {
    lanes_.push_back({Clock(std::make_shared<Track>(queue, std::ssize(lanes_)))});
  }
  Lane& entered = lanes_[lane];
  if (!entered.moved) {
    moved_.push_back(&entered);
    entered.moved = true;
  }
  // A call comes after whatever its thread knows to be over.
  if (const InsideCall* inside = InsideCall::current()) {
    entered.clock.merge(inside->before);
  }
  return entered;
}

Clock& Timeline::enter(Index lane) {
  Lane& entered = reach(lane);
  entered.previous = entered.clock;
  entered.generation = process_generation();
  return entered.clock;
}

const Clock& Timeline::end() {
  if (lanes_.size() == 1) {
    return lanes_.front().clock;
  }
  for (; !moved_.empty(); moved_.pop_back()) {
    end_.merge(moved_.back()->clock);
    moved_.back()->moved = false;
  }
  return end_;
}

void Timeline::note_awaited() noexcept {
  for (Lane& lane : lanes_) {
    lane.clock.note_awaited();
    lane.clock.forget_awaited();
  }
  end_.forget_awaited();
}

void Timeline::append_lanes_to(std::vector<Position>& positions) const {
  for (const Lane& lane : lanes_) {
    const bool inherited = lane.generation != process_generation();
    positions.push_back({lane.clock, inherited ? lane.clock : lane.previous});
  }
}

}  // namespace shoal::sim
