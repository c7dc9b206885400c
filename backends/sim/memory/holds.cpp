#include "sim/memory/holds.hpp"

#include <map>
#include <utility>

namespace shoal::sim {

Holds::~Holds() {
  close();
  for (const Hold& hold : holds_) {
    hold.arena->unpin(hold.region);
  }
  for (const Ticket& ticket : tickets_) {
    ticket.arena->unpin_all(ticket.number);
  }
}

void Holds::keep(std::span<const Use> uses, bool claims) {
  holds_.reserve(uses.size());  // so that no pin can be lost
  for (const Use& use : uses) {
    const Range span = hull_of(*use.ranges);
    Arena* arena = machine_.arena_of(span.begin);
    if (Arena::Region* region = arena != nullptr ? arena->pin(span.begin) : nullptr) {
      holds_.push_back({arena, region, use.access, span});
      holds_.back().granules = Arena::granules_of(*region, *use.ranges);
      if (claims && arena->side() == Arena::Side::host) {
        holds_.back().pages = arena->whole_pages_of(*use.ranges);
      }
    }
  }
}

void Holds::keep_all(const Board* board) {
  tickets_.reserve(std::size_t{2} * machine_.settings.devices);
  machine_.for_each_board([&](Board& other) {
    tickets_.push_back({&other.host, other.host.pin_all(), board != nullptr});
    tickets_.push_back({&other.own, other.own.pin_all(), &other == board});
  });
}

void Holds::claim() {
  for (Hold& hold : holds_) {
    if (!hold.pages.empty()) {
      hold.claim = hold.arena->claim(*hold.region, std::move(hold.pages), hold.access);
    }
  }
}

void Holds::open() {
  for (; tickets_open_ < tickets_.size(); ++tickets_open_) {
    if (const Ticket& ticket = tickets_[tickets_open_]; ticket.opens) {
      ticket.arena->open_all(ticket.number);
    }
  }
  for (; holds_open_ < holds_.size(); ++holds_open_) {
    const Hold& hold = holds_[holds_open_];
    hold.arena->open(*hold.region, hold.granules);
  }
}

void Holds::narrow() const {
  struct Share {
    Arena* arena = nullptr;
    Range span;
    int users = 0;
  };
  std::map<Arena::Region*, Share> shares;
  for (const Hold& hold : holds_) {
    Share& share = shares[hold.region];
    share = {hold.arena, hull(share.span, hold.span), share.users + 1};
  }
  for (const auto& [region, share] : shares) {
    share.arena->narrow(*region, share.span, share.users);
  }
}

Ranges Holds::canaries() const {
  Ranges canaries;
  for (const Ticket& ticket : tickets_) {
    if (ticket.opens) {
      ticket.arena->list_canaries(ticket.number, canaries);
    }
  }
  for (const Hold& hold : holds_) {
    if (const Range canary = hold.arena->canary_near(*hold.region, hold.span); !canary.empty()) {
      canaries.push_back(canary);
    }
  }
  return canaries;
}

void Holds::close() noexcept {
  for (Hold& hold : holds_) {
    if (const auto claim = std::exchange(hold.claim, std::nullopt)) {
      hold.arena->unclaim(*claim);
    }
  }
  for (; holds_open_ > 0; --holds_open_) {
    const Hold& hold = holds_[holds_open_ - 1];
    hold.arena->done(*hold.region);
  }
  for (; tickets_open_ > 0; --tickets_open_) {
    if (const Ticket& ticket = tickets_[tickets_open_ - 1]; ticket.opens) {
      ticket.arena->all_done();
    }
  }
}

}  // namespace shoal::sim
