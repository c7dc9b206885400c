#include "sim/memory/ledger.hpp"

#include <new>
#include <utility>

namespace shoal::sim {

void Ledger::add(std::shared_ptr<Allocation> allocation) {
  const Range range = allocation->range;
  const auto& below = at_or_below(range.begin);
  allocations_.erase(
      allocations_.lower_bound(below && below->range.contains(range.begin) ? below->range.begin
                                                                           : range.begin),
      allocations_.lower_bound(range.end));
  allocation->blind_writes = blind_writes_.at(allocation->device.index);
  allocations_.emplace(range.begin, std::move(allocation));
}

void Ledger::release(Allocation& allocation, bool remember) noexcept {
  constexpr std::size_t most_graves = 16384;
  allocation.released = true;
  allocation.history = {};
  allocation.written = {};
  if (const auto& entry = holding(allocation.range.begin); remember && entry.get() == &allocation) {
    try {
      graves_.push_back(entry);
    } catch (const std::bad_alloc&) {
      forget(allocation);
    }
  } else {
    forget(allocation);
  }
  if (graves_.size() > most_graves) {
    forget(*graves_.front());
    graves_.pop_front();
  }
}

void Ledger::forget(const Allocation& allocation) noexcept {
  if (const auto entry = allocations_.find(allocation.range.begin);
      entry != allocations_.end() && entry->second.get() == &allocation) {
    allocations_.erase(entry);
  }
}

const std::shared_ptr<Allocation>& Ledger::at_or_below(Address address) const {
  const auto above = allocations_.upper_bound(address);
  return above == allocations_.begin() ? none_ : std::prev(above)->second;
}

const std::shared_ptr<Allocation>& Ledger::holding(Address address) const {
  const auto& below = at_or_below(address);
  return below && below->range.contains(address) ? below : raw_holding(address);
}

const std::shared_ptr<Allocation>& Ledger::raw_holding(Address address) const {
  const auto above = raw.upper_bound(address);
  return above != raw.begin() && std::prev(above)->second->range.contains(address)
             ? std::prev(above)->second
             : none_;
}

const Allocation* Ledger::nearest(Address address) const {
  if (const auto& holder = holding(address)) {
    return holder.get();
  }
  const Allocation* below = at_or_below(address).get();
  const auto above = allocations_.upper_bound(address);
  return above != allocations_.end() &&
                 (below == nullptr || above->first - address < address - below->range.end)
             ? above->second.get()
             : below;
}

void Ledger::unbury(Address address) {
  if (const auto grave = holding(address); grave && grave->released) {
    forget(*grave);
  }
}

std::vector<const Allocation*> Ledger::leaks() const {
  std::vector<const Allocation*> leaks;
  for (const auto& [address, allocation] : allocations_) {
    if (!allocation->released && allocation->generation == process_generation()) {
      leaks.push_back(allocation.get());
    }
  }
  return leaks;
}

RangeSet& Ledger::written(Allocation& allocation) {
  const Index blind_writes = blind_writes_.at(allocation.device.index);
  if (allocation.blind_writes != blind_writes) {
    allocation.written.assign(allocation.range, {});
    allocation.blind_writes = blind_writes;
  }
  return allocation.written;
}

}  // namespace shoal::sim
