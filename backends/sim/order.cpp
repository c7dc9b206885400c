#include "sim/order.hpp"

#include <algorithm>
#include <utility>

namespace shoal::sim {
namespace {

constexpr auto track_of = [](const auto& entry) -> const Track* { return entry.track.get(); };

// A user's static and thread_local queues are destroyed after the holder, and still ask.
constinit thread_local ThreadOrder* thread_order = nullptr;
constinit thread_local bool thread_is_ending = false;

struct ThreadOrderHolder {
  ThreadOrder order;

  ~ThreadOrderHolder() {
    thread_order = nullptr;
    thread_is_ending = true;
  }
};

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
  std::erase_if(entries_, [](const Entry& entry) { return entry.tick <= entry.track->synced; });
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

ThreadOrder* ThreadOrder::find() noexcept { return thread_order; }

ThreadOrder* ThreadOrder::find_or_make() {
  if (thread_order == nullptr && !thread_is_ending) {
    thread_local ThreadOrderHolder holder;
    thread_order = &holder.order;
  }
  return thread_order;
}

void note_awaited(const Clock& clock) {
  clock.publish(&Track::synced);
  if (thread_order != nullptr && thread_order->function != nullptr) {
    clock.publish(&Track::synced_by_function);
  }
}

}  // namespace shoal::sim
