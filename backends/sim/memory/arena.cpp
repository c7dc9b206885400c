#include "sim/memory/arena.hpp"

#include "support/host/platform.hpp"
#include "support/text.hpp"

#include <shoal/error.hpp>

#include <cstring>
#include <mutex>
#include <new>
#include <utility>

namespace shoal::sim {
namespace {

using platform::Protection;

// All ones is a NaN in every floating-point format, and -1 as an index.
constexpr int poison_byte = 0xff;

// A kernel that strays this far from its buffer does not land in another.
constexpr Index guard_bytes = Index{64} << 10;

Protection at_rest(Arena::Side side) {
  return side == Arena::Side::device ? Protection::none : Protection::read_write;
}

Address end_of(const Arena::Region& region) { return region.range.end + region.guard; }

Range reserve(Arena::Side side, Index capacity) {
  const Index least = round_up(2 * capacity + 64 * Arena::granule, Arena::granule);
  for (Index bytes = std::max(8 * least, Index{64} << 30);; bytes = std::max(bytes / 4, least)) {
    if (void* pages = platform::reserve_pages(bytes, at_rest(side))) {
      return {to_address(pages), to_address(pages) + bytes};
    }
    if (bytes == least) {
      throw Unavailable("the process may not reserve " + byte_count(bytes) +
                        " of address space for the device's memory; raise ulimit -v, or lower "
                        "memory in SHOAL_SIM");
    }
  }
}

}  // namespace

Arena::Arena(Side side, Index capacity, Index seed)
    : side_(side),
      capacity_(capacity),
      page_(static_cast<Index>(platform::page_size())),
      span_(reserve(side, capacity)),
      next_(span_.begin),
      random_(static_cast<std::uint32_t>(seed)) {}

Arena::~Arena() { platform::unmap_pages(to_pointer(span_.begin), span_.size()); }

Index Arena::free_bytes() {
  const std::lock_guard lock(mutex_);
  return capacity_ - booked_;
}

Arena::Region* Arena::region_at(Address address) {
  const auto above = regions_.upper_bound(address);
  return above != regions_.begin() && std::prev(above)->second.range.contains(address)
             ? &std::prev(above)->second
             : nullptr;
}

// The first hole that fits, going round from the latest region. Unused pages lie on both sides.
std::optional<Address> Arena::find_room(Index bytes, Index guard) {
  const Index gap = page_ * static_cast<Index>(1 + random_() % 4);
  for (Address hole : {next_, span_.begin}) {
    auto above = regions_.lower_bound(hole);
    if (above != regions_.begin()) {
      hole = std::max(hole, end_of(std::prev(above)->second));
    }
    for (;; hole = end_of(above++->second)) {
      const Address begin = round_up(hole + gap, bytes >= granule ? granule : page_);
      if (begin + bytes + guard + page_ <= (above == regions_.end() ? span_.end : above->first)) {
        return begin;
      }
      if (above == regions_.end()) {
        break;
      }
    }
  }
  return std::nullopt;
}

// If it throws, the arena is as it was.
Arena::Region* Arena::make_region(Index bytes, Index booked) {
  bytes = round_up(bytes, page_);
  const Index guard = guarded_ < most_guarded ? round_up(guard_bytes, page_) : 0;
  const auto begin = find_room(bytes, guard);
  if (!begin) {
    return nullptr;
  }
  std::vector<bool> poisoned(ceil_div(bytes, granule));
  Region& region = regions_[*begin];
  region.range = {*begin, *begin + bytes};
  region.guard = guard;
  region.used_up_to = region.range.end;
  region.booked = booked;
  region.born = ++time_;
  region.poisoned = std::move(poisoned);
  // Device memory is poisoned as the device first reaches it, so what is never used costs nothing.
  if (side_ == Side::device) {
    try {
      unpoisoned_.emplace(region.born, &region);
    } catch (...) {
      regions_.erase(*begin);
      throw;
    }
  }
  guarded_ += guard > 0 ? 1 : 0;
  next_ = region.range.end + guard;
  if (bytes >= granule) {
    platform::prefer_huge_pages(to_pointer(*begin), bytes);
  }
  if (side_ == Side::host) {
    set_protection({region.range.end, next_}, Protection::none);
    poison(region, region.range);
  } else if (all_opened_) {
    set_protection(regions_.size() > most_guarded ? span_ : region.range, Protection::read_write);
  }
  return &region;
}

void* Arena::allocate(Index bytes) {
  const Index booked = bytes > granule / 2 ? round_up(bytes, granule) : bytes;
  const std::lock_guard lock(mutex_);
  Region* region = booked <= capacity_ - booked_ ? make_region(bytes, booked) : nullptr;
  if (region == nullptr) {
    return nullptr;
  }
  booked_ += booked;
  region->used_up_to = region->range.begin + bytes;
  return to_pointer(region->range.begin);
}

void Arena::deallocate(void* memory) noexcept {
  const std::lock_guard lock(mutex_);
  if (Region* region = region_at(to_address(memory)); region != nullptr && region->booked > 0) {
    booked_ -= region->booked;
    retire(*region);
  }
}

void* Arena::renew(void* memory) noexcept {
  const std::lock_guard lock(mutex_);
  Region& old = *region_at(to_address(memory));
  try {
    if (const Region* fresh = make_region(old.range.size(), old.booked)) {
      retire(old);
      return to_pointer(fresh->range.begin);
    }
  } catch (const std::bad_alloc&) {  // the old memory serves as well, but hides more mistakes
  }
  old.used_up_to = old.range.end;
  return memory;
}

void Arena::fit(Range buffer) noexcept {
  const std::lock_guard lock(mutex_);
  if (Region* region = region_at(buffer.begin)) {
    region->used_up_to = buffer.end;
  }
}

Range Arena::canary_near(const Region& region, Range used) {
  const std::lock_guard lock(mutex_);
  return {region.used_up_to, pages_around(region, used).end};
}

// A kernel that runs on past the end of a buffer writes the first bytes behind it too.
void Arena::list_canaries(std::uint64_t ticket, Ranges& canaries) {
  constexpr Index canary_bytes = 256;
  const std::lock_guard lock(mutex_);
  if (regions_.size() > most_guarded) {
    return;
  }
  for (const auto& [address, region] : regions_) {
    const Range canary =
        intersection(region.range, Range{0, canary_bytes}.moved(region.used_up_to));
    if (!canary.empty() && region.born < ticket && (region.booked > 0 || region.died > ticket)) {
      canaries.push_back(canary);
    }
  }
}

// Hands a dead region to the ticket before `later`, if it was alive when that was taken.
bool Arena::keep_for_ticket(Region& region, Tickets::iterator later) noexcept {
  if (later == tickets_.begin() || std::prev(later)->first < region.born) {
    return false;
  }
  region.next_kept = std::exchange(std::prev(later)->second, &region);
  return true;
}

void Arena::retire(Region& region) noexcept {
  region.booked = 0;
  region.died = ++time_;
  region.pins += keep_for_ticket(region, tickets_.end()) ? 1 : 0;
  free_if_unused(region);
}

void Arena::free_if_unused(Region& region) noexcept {
  if (region.booked > 0 || region.pins > 0) {
    return;
  }
  // With the holes around it, so that the page tables go as well.
  const auto entry = regions_.find(region.range.begin);
  const Range hole{entry == regions_.begin() ? span_.begin : end_of(std::prev(entry)->second),
                   std::next(entry) == regions_.end() ? span_.end : std::next(entry)->first};
  const Range freed =
      intersection(hole, rounded_out({region.range.begin, end_of(region)}, granule));
  platform::replace_pages(to_pointer(freed.begin), freed.size(), at_rest(side_));
  guarded_ -= region.guard > 0 ? 1 : 0;
  opened_.erase(region.range.begin);
  unpoisoned_.erase(region.born);
  regions_.erase(entry);
}

Arena::Region* Arena::pin(Address address) {
  const std::lock_guard lock(mutex_);
  Region* region = region_at(address);
  if (region != nullptr) {
    ++region->pins;
  }
  return region;
}

void Arena::unpin(Region* region) noexcept {
  const std::lock_guard lock(mutex_);
  --region->pins;
  free_if_unused(*region);
}

std::uint64_t Arena::pin_all() {
  const std::lock_guard lock(mutex_);
  return tickets_.emplace(++time_, nullptr).first->first;
}

void Arena::unpin_all(std::uint64_t ticket) noexcept {
  const std::lock_guard lock(mutex_);
  const auto entry = tickets_.find(ticket);
  Region* next = entry->second;
  const auto later = tickets_.erase(entry);
  while (next != nullptr) {
    Region& region = *std::exchange(next, next->next_kept);
    if (!keep_for_ticket(region, later)) {
      --region.pins;
      free_if_unused(region);
    }
  }
}

void Arena::poison(Region& region, Range range) noexcept {
  range = intersection(range, region.range).moved(-region.range.begin);
  for (Index i = range.begin / granule; i * granule < range.end; ++i) {
    if (!region.poisoned[i]) {
      region.poisoned[i] = true;
      const Range part =
          intersection(region.range, Range{0, granule}.moved(region.range.begin + i * granule));
      std::memset(to_pointer(part.begin), poison_byte, part.size());
    }
  }
}

}  // namespace shoal::sim
