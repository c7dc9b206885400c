#include "sim/arena.hpp"

#include "support/platform.hpp"
#include "support/text.hpp"

#include <shoal/error.hpp>

#include <mutex>

namespace shoal::sim {

// Twice the capacity in addresses leaves room for the holes between live allocations.
Arena::Arena(Index capacity)
    : capacity_(capacity),
      span_(2 * capacity),
      visible_(platform::reserve_pages(span_, platform::Access::none)),
      hidden_(platform::reserve_pages(span_, platform::Access::read_write)) {
  if (visible_ == nullptr || hidden_ == nullptr) {
    unmap();
    throw Unavailable("the process may not reserve " + byte_count(2 * span_) +
                      " of address space for the device's memory; see ulimit -v");
  }
}

Arena::~Arena() { unmap(); }

void Arena::unmap() noexcept {
  for (void* range : {visible_, hidden_}) {
    platform::unmap_pages(range, range != nullptr ? span_ : 0);
  }
}

void* Arena::allocate(Index bytes) {
  const std::lock_guard lock(mutex_);
  if (bytes > capacity_ - used_) {
    return nullptr;
  }
  bytes = round_up(bytes, static_cast<Index>(platform::page_size()));
  // The first hole that fits, going round from the latest allocation.
  for (Index offset : {next_, Index{0}}) {
    for (auto above = live_.lower_bound(offset);; ++above) {
      if (offset + bytes <= (above == live_.end() ? span_ : above->first)) {
        live_.emplace(offset, bytes);
        used_ += bytes;
        next_ = offset + bytes;
        return displaced(visible_, offset);
      }
      if (above == live_.end()) {
        break;
      }
      offset = above->first + above->second;
    }
  }
  return nullptr;
}

void Arena::deallocate(void* memory) noexcept {
  const std::lock_guard lock(mutex_);
  const auto entry = live_.find(static_cast<Index>(address_of(memory) - address_of(visible_)));
  platform::discard_pages(translate(memory), entry->second);
  used_ -= entry->second;
  live_.erase(entry);
}

}  // namespace shoal::sim
