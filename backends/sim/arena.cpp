#include "sim/arena.hpp"

#include "support/platform.hpp"
#include "support/text.hpp"

#include <shoal/error.hpp>

#include <cstring>
#include <mutex>
#include <utility>

namespace shoal::sim {
namespace {

using platform::Protection;

// All ones is a NaN in every floating-point format, and -1 as an index.
constexpr int poison_byte = 0xff;

// A run of pages with a protection of its own costs two mappings, of which Linux allows 65530.
constexpr std::size_t most_runs = 8192;

Address round_down(Address address, Index step) { return address / step * step; }

Protection at_rest(Arena::Side side) {
  return side == Arena::Side::device ? Protection::none : Protection::read_write;
}

bool set_protection(Range range, Protection protection) noexcept {
  return range.empty() ||
         platform::protect_pages(to_pointer(range.begin), range.size(), protection);
}

void make_accessible(Range range) {
  if (!set_protection(range, Protection::read_write)) {
    throw DeviceError("sim: the system refused to open a buffer's pages; see vm.max_map_count");
  }
}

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
std::optional<Address> Arena::find_room(Index bytes) {
  const Index gap = page_ * static_cast<Index>(1 + random_() % 4);
  for (Address hole : {next_, span_.begin}) {
    if (const Region* region = region_at(hole)) {
      hole = region->range.end;
    }
    for (auto above = regions_.lower_bound(hole);; hole = above++->second.range.end) {
      const Address begin = round_up(hole + gap, bytes >= granule ? granule : page_);
      if (begin + bytes + page_ <= (above == regions_.end() ? span_.end : above->first)) {
        return begin;
      }
      if (above == regions_.end()) {
        break;
      }
    }
  }
  return std::nullopt;
}

Arena::Region* Arena::make_region(Index bytes, Index booked) {
  bytes = round_up(bytes, page_);
  const auto begin = find_room(bytes);
  if (!begin) {
    return nullptr;
  }
  Region& region = regions_[*begin];
  region.range = {*begin, *begin + bytes};
  region.booked = booked;
  region.born = ++time_;
  region.poisoned.resize(ceil_div(bytes, granule));
  next_ = region.range.end;
  if (bytes >= granule) {
    platform::prefer_huge_pages(to_pointer(*begin), bytes);
  }
  // Device memory is poisoned as the device first reaches it, so what is never used costs nothing.
  if (side_ == Side::host) {
    poison(region, region.range);
  } else {
    unpoisoned_.emplace(region.born, &region);
  }
  return &region;
}

void* Arena::allocate(Index bytes) {
  const Index booked = bytes > granule / 2 ? round_up(bytes, granule) : bytes;
  const std::lock_guard lock(mutex_);
  const Region* region = booked <= capacity_ - booked_ ? make_region(bytes, booked) : nullptr;
  if (region == nullptr) {
    return nullptr;
  }
  booked_ += booked;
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
  const Region* fresh = make_region(old.range.size(), old.booked);
  if (fresh == nullptr) {
    return memory;
  }
  retire(old);
  return to_pointer(fresh->range.begin);
}

void Arena::retire(Region& region) noexcept {
  region.booked = 0;
  region.died = ++time_;
  if (const auto ticket = tickets_.upper_bound(region.born); ticket != tickets_.end()) {
    ++region.pins;
    kept_for_tickets_.push_back(&region);
  }
  free_if_unused(region);
}

void Arena::free_if_unused(Region& region) noexcept {
  if (region.booked > 0 || region.pins > 0) {
    return;
  }
  // With the holes around it, so that the page tables go as well.
  const auto entry = regions_.find(region.range.begin);
  const Range hole{entry == regions_.begin() ? span_.begin : std::prev(entry)->second.range.end,
                   std::next(entry) == regions_.end() ? span_.end : std::next(entry)->first};
  const Range freed = intersection(
      hole, {round_down(region.range.begin, granule), round_up(region.range.end, granule)});
  platform::replace_pages(to_pointer(freed.begin), freed.size(), at_rest(side_));
  opened_.erase(&region);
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
  return *tickets_.insert(++time_).first;
}

void Arena::unpin_all(std::uint64_t ticket) noexcept {
  const std::lock_guard lock(mutex_);
  tickets_.erase(ticket);
  std::erase_if(kept_for_tickets_, [&](Region* region) {
    if (ticket < region->born || ticket > region->died) {
      return false;
    }
    if (const auto other = tickets_.upper_bound(region->born);
        other != tickets_.end() && *other < region->died) {
      return false;
    }
    --region->pins;
    free_if_unused(*region);
    return true;
  });
}

void Arena::poison(Region& region, Range range) {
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

Ranges Arena::granules_of(const Region& region, const Ranges& ranges) {
  Ranges granules;
  for (const Range used : ranges) {
    // The CPU's kernels load whole vectors across a diagonal, and discard the other triangle's
    // part.
    constexpr Index vector_bytes = 64;
    const Range range =
        intersection(region.range, {used.begin - vector_bytes, used.end + vector_bytes});
    if (granules.empty() || range.end > granules.back().end) {
      const Range offsets = range.moved(-region.range.begin);
      const Range rounded{round_down(offsets.begin, granule), round_up(offsets.end, granule)};
      granules.push_back(intersection(region.range, rounded.moved(region.range.begin)));
    }
  }
  normalise(granules);
  return granules;
}

Ranges Arena::whole_pages_of(const Region& region, const Ranges& ranges) const {
  Ranges pages;
  for (const Range range : ranges) {
    const Range whole =
        intersection(region.range, {round_up(range.begin, page_), round_down(range.end, page_)});
    if (!whole.empty() && pages.size() < most_runs) {
      pages.push_back(whole);
    }
  }
  return pages;
}

void Arena::open(Region& region, const Ranges& granules) {
  const Range wanted = hull(granules.front(), granules.back());
  const std::lock_guard lock(mutex_);
  if (!region.opened.contains(wanted)) {
    opened_.insert(&region);
    region.opened = hull(region.opened, wanted);
    if (side_ == Side::device && opened_.size() > most_runs && !std::exchange(all_opened_, true)) {
      make_accessible(span_);
    }
    if (side_ == Side::device || !region.pages.empty()) {
      make_accessible(region.opened);
    }
  }
  for (const Range range : granules) {
    poison(region, range);
  }
  ++region.users;
}

void Arena::done(Region& region) noexcept {
  const std::lock_guard lock(mutex_);
  --region.users;
}

void Arena::open_all(std::uint64_t ticket) {
  const std::lock_guard lock(mutex_);
  if (side_ == Side::device || !claims_.empty()) {
    make_accessible(span_);
  }
  all_opened_ = true;
  ++users_of_all_;
  while (!unpoisoned_.empty() && unpoisoned_.begin()->first < ticket) {
    Region& region = *unpoisoned_.extract(unpoisoned_.begin()).mapped();
    poison(region, region.range);
  }
}

void Arena::all_done() noexcept {
  const std::lock_guard lock(mutex_);
  --users_of_all_;
}

void Arena::close_done() noexcept {
  const std::lock_guard lock(mutex_);
  if (users_of_all_ > 0) {
    return;
  }
  if (all_opened_ && std::cmp_greater(std::ranges::count_if(opened_, &Region::users), most_runs)) {
    return;  // another thread is in the middle of a batch over very many buffers
  }
  const bool all = std::exchange(all_opened_, false);
  std::erase_if(opened_, [&](Region* region) {
    if (region->users == 0) {
      const Range opened = std::exchange(region->opened, {});
      if (!all || side_ == Side::host) {
        protect(*region, opened);
      }
    }
    return region->users == 0;
  });
  if (!all) {
    return;
  }
  for (const Claim& claim : claims_) {
    protect(*claim.region, hull(claim.pages.front(), claim.pages.back()));
  }
  if (side_ == Side::device) {  // around what other threads are working on
    Ranges in_use{{span_.end, span_.end}};
    for (const Region* region : opened_) {
      in_use.push_back(region->opened);
    }
    std::ranges::sort(in_use, {}, &Range::begin);
    for (Address begin = span_.begin; const Range range : in_use) {
      set_protection({std::exchange(begin, range.end), range.begin}, Protection::none);
    }
  }
}

// Gives pages the protection that they have at rest. If the system refuses, a mistake may go
// unseen.
void Arena::protect(const Region& region, Range range) noexcept {
  if (!region.opened.empty() || all_opened_) {
    return;  // it is done when they close
  }
  if (side_ == Side::device) {
    set_protection(range, Protection::none);
    return;
  }
  const auto wanted = [&](Address address) {
    const Region::Page& page = region.pages[(address - region.range.begin) / page_];
    return page.writers > 0   ? Protection::none
           : page.readers > 0 ? Protection::read
                              : Protection::read_write;
  };
  for (Address begin = range.begin, end = begin; !region.pages.empty() && begin < range.end;
       begin = end) {
    while (end < range.end && wanted(end) == wanted(begin)) {
      end += page_;
    }
    set_protection({begin, end}, wanted(begin));
  }
}

void Arena::count_claim(const Claim& claim, int change) noexcept {
  Region& region = *claim.region;
  for (const Range run : claim.pages) {
    for (Address address = run.begin; address < run.end; address += page_) {
      Region::Page& page = region.pages[(address - region.range.begin) / page_];
      (claim.access.writes ? page.writers : page.readers) += change;
    }
    if (region.opened.empty()) {
      protect(region, run);
    } else if (!region.opened.contains(run)) {
      region.opened = hull(region.opened, run);
      set_protection(region.opened, Protection::read_write);
    }
  }
  claimed_runs_ += change * std::ssize(claim.pages);
}

std::optional<Arena::ClaimHandle> Arena::claim(Region& region, Ranges pages, const Access& access) {
  const std::lock_guard lock(mutex_);
  pages.resize(std::min(pages.size(), most_runs - claimed_runs_));
  if (pages.empty()) {
    return std::nullopt;
  }
  region.pages.resize(region.range.size() / page_);
  const auto claim = claims_.insert(claims_.end(), {&region, std::move(pages), access});
  count_claim(*claim, 1);
  return claim;
}

void Arena::unclaim(ClaimHandle claim) noexcept {
  const std::lock_guard lock(mutex_);
  count_claim(*claim, -1);
  claims_.erase(claim);
}

std::optional<Access> Arena::claim_at(Address address) {
  const std::lock_guard lock(mutex_);
  std::optional<Access> found;
  for (const Claim& claim : claims_) {
    if ((!found || claim.access.writes) &&
        std::ranges::any_of(claim.pages, [&](Range run) { return run.contains(address); })) {
      found = claim.access;
    }
  }
  return found;
}

}  // namespace shoal::sim
