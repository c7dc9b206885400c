#include "sim/order/history.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

namespace shoal::sim {
namespace {

constexpr std::size_t most_recent = 32;
// So few lanes that looking at each of them costs nothing.
constexpr std::size_t few_lanes = 8;

}  // namespace

struct History::Link {
  Link(Access first, List rest, std::size_t room_left)
      : access(std::move(first)), next(std::move(rest)), room(room_left) {}
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  // A list may be too long for recursion.
  ~Link() {
    while (next.use_count() == 1) {
      next = List(std::move(next->next));
    }
  }

  Access access;
  mutable List next;
  std::size_t room;  // how many more may go in front before the list is thinned out
};

// A read looks at the whole list only when that has doubled, since any number of lanes may read.
History::List History::in_front(const Access& access, List rest) {
  const Clock& clock = access.call->clock;
  while (rest && rest->access.call->precedes(clock)) {
    rest = List(rest->next);
  }
  if (rest && (access.writes || rest->room == 0)) {
    rest = unordered_with(rest, clock);
  }
  const std::size_t room = rest ? rest->room - 1 : few_lanes;
  return std::make_shared<Link>(access, std::move(rest), room);
}

// The latest access of each lane, unless it comes before the clock.
History::List History::unordered_with(const List& list, const Clock& clock) {
  std::vector<const Access*> kept;
  std::set<const Track*> seen;
  for (const Link* link = list.get(); link != nullptr; link = link->next.get()) {
    if (const Call& call = *link->access.call;
        !call.precedes(clock) && seen.insert(&call.track()).second) {
      kept.push_back(&link->access);
    }
  }
  List thinned;
  for (auto access = kept.rbegin(); access != kept.rend(); ++access) {
    thinned = std::make_shared<Link>(**access, std::move(thinned), kept.size() + few_lanes);
  }
  return thinned;
}

void History::index(const Recent& recent) {
  const Access& access = recent.access;
  last_indexed_[access.call->track().id] = access.call;
  const auto rewrite = [&](RangeMap<List>& map, const auto& change) {
    std::optional<List> from;
    List to;
    map.transform(*recent.ranges, [&](const List& list) {
      if (!from || *from != list) {
        to = change(list);
        from = list;
      }
      return to;
    });
  };
  rewrite(access.writes ? writes_ : reads_,
          [&](const List& list) { return in_front(access, list); });
  if (access.writes && !reads_.empty()) {
    rewrite(reads_, [&](const List& list) { return unordered_with(list, access.call->clock); });
  }
}

void History::forget_awaited() {
  std::erase_if(recent_, [](const Recent& recent) { return recent.access.call->is_awaited(); });
  auto lane = last_indexed_.begin();
  for (std::size_t pending = 0; lane != last_indexed_.end() && pending < 2;) {
    const bool awaited = lane->second->is_awaited();
    pending += awaited ? 0 : 1;
    lane = awaited ? last_indexed_.erase(lane) : std::next(lane);
  }
  if (last_indexed_.empty()) {
    reads_ = {};
    writes_ = {};
  }
}

void History::add(Access access, std::shared_ptr<const Ranges> ranges) {
  forget_awaited();
  // They go one by one, so that a lack of memory leaves each lane's accesses in their order.
  for (const bool full = recent_.size() == most_recent; full && !recent_.empty();) {
    index(recent_.front());
    recent_.erase(recent_.begin());
  }
  // Erasing makes room, so the push cannot fail after it.
  std::erase_if(recent_, [&](const Recent& old) {
    return &old.access.call->track() == &access.call->track() &&
           old.access.writes == access.writes && *old.ranges == *ranges;
  });
  recent_.push_back({std::move(access), std::move(ranges)});
}

bool History::may_be_in_index(const Known& known) const {
  return last_indexed_.size() > few_lanes ||
         std::ranges::any_of(last_indexed_, [&](const auto& lane) {
           return lane.second->tick() > known.at(lane.second->track());
         });
}

std::vector<Conflict> History::conflicts(const Ranges& ranges, bool writes,
                                         const Known& known) const {
  std::map<std::uint64_t, Conflict> by_track;
  const auto is_unordered = [&](const Access& access) {
    return access.call->tick() > known.at(access.call->track()) && !access.call->withdrawn;
  };
  const auto keep = [&](const Access& access, Range bytes) {
    Conflict& conflict = by_track[access.call->track().id];
    if (!conflict.earlier.call || conflict.earlier.call->tick() < access.call->tick()) {
      conflict = {access, bytes};
    }
  };
  for (const auto& [access, touched] : recent_) {
    if ((writes || access.writes) && hulls_meet(ranges, *touched) && is_unordered(access)) {
      if (const auto shared = first_overlap(ranges, *touched)) {
        keep(access, *shared);
      }
    }
  }
  const auto search = [&](const RangeMap<List>& map) {
    const Link* searched = nullptr;
    for (auto range = ranges.begin(); !map.empty() && range != ranges.end(); ++range) {
      map.for_each(*range, [&](Range bytes, const List& list) {
        for (const Link* link = list.get() != searched ? list.get() : nullptr; link != nullptr;
             link = link->next.get()) {
          if (is_unordered(link->access)) {
            keep(link->access, bytes);
          }
        }
        searched = list.get();
      });
    }
  };
  if (may_be_in_index(known)) {
    search(writes_);
    if (writes) {
      search(reads_);
    }
  }
  std::vector<Conflict> found;
  found.reserve(by_track.size());
  for (auto& [track, conflict] : by_track) {
    found.push_back(std::move(conflict));
  }
  return found;
}

Ranges History::undisturbed(Ranges ranges, bool writes) const {
  for (const auto& [access, touched] : recent_) {
    if ((writes || access.writes) && !access.call->is_awaited()) {
      subtract(ranges, *touched);
    }
  }
  const auto leave_out = [&](const RangeMap<List>& map) {
    Ranges pending;
    for (auto range = ranges.begin(); !map.empty() && range != ranges.end(); ++range) {
      map.for_each(*range, [&](Range bytes, const List& list) {
        const Link* link = list.get();
        while (link != nullptr && link->access.call->is_awaited()) {
          link = link->next.get();
        }
        if (link != nullptr) {
          append(pending, bytes);
        }
      });
    }
    subtract(ranges, pending);
  };
  leave_out(writes_);
  if (writes) {
    leave_out(reads_);
  }
  return ranges;
}

}  // namespace shoal::sim
