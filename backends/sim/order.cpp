#include "sim/order.hpp"

#include <algorithm>
#include <utility>

namespace shoal::sim {
namespace {

constexpr auto track_of = [](const auto& entry) -> const Track* { return entry.track.get(); };

}  // namespace

Tick Clock::at(const Track& track) const {
  const auto entry = std::ranges::lower_bound(entries_, &track, {}, track_of);
  return entry != entries_.end() && entry->track.get() == &track
             ? std::max(entry->tick, track.synced)
             : track.synced;
}

void Clock::advance(const std::shared_ptr<Track>& track, Tick tick) {
  const auto entry = std::ranges::lower_bound(entries_, track.get(), {}, track_of);
  if (entry != entries_.end() && entry->track == track) {
    entry->tick = std::max(entry->tick, tick);
  } else {
    entries_.insert(entry, {track, tick});
  }
}

void Clock::merge(const Clock& other) {
  for (const auto& [track, tick] : other.entries_) {
    advance(track, tick);
  }
  // A host function's wait has to count as its own, even if another thread has waited first.
  const auto over = InsideCall::current() != nullptr ? &Track::synced_by_function : &Track::synced;
  std::erase_if(entries_, [&](const Entry& entry) { return entry.tick <= (*entry.track).*over; });
}

void Clock::publish(Tick Track::* field) const {
  for (const auto& [track, tick] : entries_) {
    (*track).*field = std::max((*track).*field, tick);
  }
}

bool Clock::follows(Track::Span Track::* sort) const {
  return std::ranges::any_of(entries_, [&](const Entry& entry) {
    const Track::Span span = (*entry.track).*sort;
    return std::min(span.last, entry.tick) > entry.track->synced && span.first <= entry.tick;
  });
}

void note_awaited(const Clock& clock) {
  clock.publish(&Track::synced);
  if (InsideCall::current() != nullptr) {
    clock.publish(&Track::synced_by_function);
  }
}

}  // namespace shoal::sim
