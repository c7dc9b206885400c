#pragma once

#include "ops/fused/tasks.hpp"

#include <bit>
#include <map>

namespace shoal::ops {

/// Hands out the temporaries of one function, and takes each back when its last holder lets go. One
/// serves any later value of at least half its size, so values that shrink or grow step by step
/// take a few times the room of the largest.
class Temporaries {
 public:
  explicit Temporaries(Steps& steps) : steps_(steps) {}

  /// It has one holder. Its `size` bytes for each item are given to `place`.
  void take(Place& place, Index size, bool shared) {
    const Index grain = size >= 8 * Steps::alignment ? Steps::alignment : 16;
    const Index wanted = round_up(size, grain);
    auto& idle = idle_[shared ? 1 : 0];
    if (const auto found = idle.lower_bound(wanted);
        found != idle.end() && found->first <= 2 * wanted) {
      place.temporary = found->second;
      idle.erase(found);
    } else {
      Index& used = shared ? steps_.shared_bytes : steps_.item_bytes;
      const auto eighth = static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(size)) / 8);
      place.temporary = static_cast<int>(all_.size());
      all_.push_back({shared, round_up(used, grain), round_up(size, std::max(grain, eighth))});
      used = all_.back().start + all_.back().size;
    }
    place.source = {shared ? Source::Home::shared_room : Source::Home::item_room,
                    all_[place.temporary].start, grain == Steps::alignment ? wanted : size};
    hold(place);
  }

  void hold(const Place& place) {
    if (place.temporary >= 0) {
      ++all_[place.temporary].holders;
    }
  }

  void let_go(const Place& place) {
    if (place.temporary >= 0 && --all_[place.temporary].holders == 0) {
      const Temporary& own = all_[place.temporary];
      idle_[own.shared ? 1 : 0].emplace(own.size, place.temporary);
    }
  }

  [[nodiscard]] bool has_one_holder(const Place& place) const {
    return place.temporary >= 0 && all_[place.temporary].holders == 1;
  }

 private:
  struct Temporary {
    bool shared;
    Index start;
    Index size;
    int holders = 0;
  };

  Steps& steps_;
  std::vector<Temporary> all_;
  std::array<std::multimap<Index, int>, 2> idle_;  // by size: those of each item, and the shared
};

}  // namespace shoal::ops
