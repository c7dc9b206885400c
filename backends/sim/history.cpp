#include "sim/history.hpp"

#include <algorithm>
#include <utility>

namespace shoal::sim {

void History::Lane::index_recent() {
  for (const auto& [access, ranges] : recent) {
    if (access.call->tick > track->synced) {
      for (const Range range : *ranges) {
        (access.writes ? writes : reads).assign(range, access);
      }
    }
  }
  last_indexed = recent.back().access.call->tick;
  recent.clear();
}

void History::add(Access access, std::shared_ptr<const Ranges> ranges) {
  constexpr std::size_t most_recent = 32;
  std::erase_if(lanes_, [](const Lane& lane) { return lane.last <= lane.track->synced; });
  auto lane = std::ranges::find(lanes_, access.call->track, &Lane::track);
  if (lane == lanes_.end()) {
    lane = lanes_.emplace(lane);
    lane->track = access.call->track;
  }
  lane->last = access.call->tick;
  std::erase_if(lane->recent, [&](const Recent& old) {
    return old.access.writes == access.writes && *old.ranges == *ranges;
  });
  if (lane->recent.size() == most_recent) {
    lane->index_recent();
  }
  lane->recent.push_back({std::move(access), std::move(ranges)});
}

std::vector<Conflict> History::conflicts(const Ranges& ranges, bool writes,
                                         const Known& known) const {
  std::vector<Conflict> found;
  for (const Lane& lane : lanes_) {
    Tick latest = known(*lane.track);
    if (lane.last <= latest) {
      continue;
    }
    std::optional<Conflict> conflict;
    const auto consider = [&](Range bytes, const Access& access) {
      if (access.call->tick > latest) {
        latest = access.call->tick;
        conflict = {access, bytes};
      }
    };
    for (const auto& [access, touched] : lane.recent) {
      if (access.call->tick > latest && (writes || access.writes)) {
        if (const auto shared = first_overlap(ranges, *touched)) {
          consider(*shared, access);
        }
      }
    }
    for (auto range = ranges.begin(); lane.last_indexed > latest && range != ranges.end();
         ++range) {
      lane.writes.for_each(*range, consider);
      if (writes) {
        lane.reads.for_each(*range, consider);
      }
    }
    if (conflict) {
      found.push_back(*std::move(conflict));
    }
  }
  return found;
}

}  // namespace shoal::sim
