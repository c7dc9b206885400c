// Which of an arena's pages may be touched, and when.

#include "sim/memory/arena.hpp"
#include "support/host/platform.hpp"

#include <shoal/error.hpp>

#include <mutex>
#include <utility>

namespace shoal::sim {
namespace {

using platform::Protection;

// A run of pages with a protection of its own costs two mappings, of which Linux allows 65530.
constexpr std::size_t most_runs = 8192;

// The CPU's kernels load whole vectors across a diagonal, and discard the other triangle's part.
Range with_margin(Range used) {
  constexpr Index vector_bytes = 64;
  return {used.begin - vector_bytes, used.end + vector_bytes};
}

}  // namespace

bool Arena::set_protection(Range range, Protection protection) noexcept {
  return range.empty() ||
         platform::protect_pages(to_pointer(range.begin), range.size(), protection);
}

void Arena::make_accessible(Range range) {
  if (!set_protection(range, Protection::read_write)) {
    throw DeviceError("sim: the system refused to open a buffer's pages; see vm.max_map_count");
  }
}

Ranges Arena::granules_of(const Region& region, const Ranges& ranges) {
  Ranges granules;
  for (const Range used : ranges) {
    const Range range = intersection(region.range, with_margin(used));
    if (granules.empty() || range.end > granules.back().end) {
      const Range rounded = rounded_out(range.moved(-region.range.begin), granule);
      granules.push_back(intersection(region.range, rounded.moved(region.range.begin)));
    }
  }
  normalise(granules);
  return granules;
}

Ranges Arena::whole_pages_of(const Ranges& ranges) const {
  Ranges pages;
  for (const Range range : ranges) {
    const Range whole{round_up(range.begin, page_), range.end / page_ * page_};
    if (!whole.empty() && pages.size() < most_runs) {
      pages.push_back(whole);
    }
  }
  return pages;
}

void Arena::open(Region& region, const Ranges& granules) {
  const std::lock_guard lock(mutex_);
  if (const Range wanted = hull(region.opened, hull_of(granules)); wanted != region.opened) {
    opened_.emplace(region.range.begin, &region);
    if (side_ == Side::device && opened_.size() > most_runs && !all_opened_) {
      make_accessible(span_);
      all_opened_ = true;
    }
    if (side_ == Side::device || !region.pages.empty()) {
      make_accessible(wanted);
    }
    region.opened = wanted;
  }
  for (const Range range : granules) {
    poison(region, range);
  }
  ++region.users;
}

Range Arena::pages_around(const Region& region, Range used) const {
  return intersection(region.range, rounded_out(with_margin(used), page_));
}

void Arena::narrow(Region& region, Range used, int users) noexcept {
  const std::lock_guard lock(mutex_);
  if (side_ == Side::device && !all_opened_ && region.users == users) {
    const Range opened = std::exchange(region.opened, pages_around(region, used));
    set_protection({opened.begin, region.opened.begin}, Protection::none);
    set_protection({region.opened.end, opened.end}, Protection::none);
  }
}

void Arena::done(Region& region) noexcept {
  const std::lock_guard lock(mutex_);
  --region.users;
}

// While there are few regions, the gaps between them stay protected.
void Arena::open_all(std::uint64_t ticket) {
  const std::lock_guard lock(mutex_);
  if (!std::exchange(all_opened_, true)) {
    const auto open = [](Range range) { return set_protection(range, Protection::read_write); };
    const auto open_claim = [&](const Claim& claim) { return open(hull_of(claim.pages)); };
    const auto open_region = [&](const auto& entry) { return open(entry.second.range); };
    if (side_ == Side::host
            ? !std::ranges::all_of(claims_, open_claim)
            : regions_.size() > most_guarded || !std::ranges::all_of(regions_, open_region)) {
      make_accessible(span_);
    }
  }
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
  const auto is_in_use = [](const auto& entry) { return entry.second->users > 0; };
  if (all_opened_ && std::cmp_greater(std::ranges::count_if(opened_, is_in_use), most_runs)) {
    return;  // another thread is in the middle of a batch over very many buffers
  }
  const bool all = std::exchange(all_opened_, false);
  std::erase_if(opened_, [&](const auto& entry) {
    Region& region = *entry.second;
    if (region.users == 0) {
      const Range opened = std::exchange(region.opened, {});
      if (!all || side_ == Side::host) {
        protect(region, opened);
      }
    }
    return region.users == 0;
  });
  if (!all) {
    return;
  }
  for (const Claim& claim : claims_) {
    protect(*claim.region, hull_of(claim.pages));
  }
  if (side_ == Side::device) {  // around what other threads are working on
    Address begin = span_.begin;
    for (const auto& [address, region] : opened_) {
      set_protection({std::exchange(begin, region->opened.end), region->opened.begin},
                     Protection::none);
    }
    set_protection({begin, span_.end}, Protection::none);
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

void Arena::void_parents_claims() noexcept {
  const std::lock_guard lock(mutex_);
  if (std::exchange(generation_, process_generation()) != process_generation()) {
    for (Claim& claim : claims_) {
      count_claim(claim, -1);
      claim.pages.clear();
    }
  }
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
