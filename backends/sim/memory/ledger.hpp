#pragma once

#include "sim/memory/range.hpp"
#include "sim/order/history.hpp"
#include "sim/order/order.hpp"
#include "sim/settings.hpp"
#include "support/fork.hpp"

#include <shoal/memory_kind.hpp>

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <memory>
#include <optional>

namespace shoal::sim {

/// A buffer, a workspace or raw memory, with the size that was asked for.
struct Allocation {
  Range range;
  DeviceId device;
  MemoryKind kind = MemoryKind::device;

  /// Null for memory from `Device::allocator()`, which belongs to no queue.
  std::shared_ptr<Track> track;
  Clock valid_after;  ///< For `device` memory on another queue.
  SourceLocation where;
  unsigned generation = process_generation();

  bool released = false;
  SourceLocation released_at;  ///< Unknown for a destructor.
  /// Where its queues stood at the release, and the code that made it. They are kept only if a host
  /// function comes before.
  std::array<Clock, 3> released_after;
  bool release_unordered = false;  ///< Whether a lack of memory has left those unknown.

  History history;
  RangeSet written;        ///< Of `device` memory.
  Index blind_writes = 0;  ///< Those of the ledger's that `written` accounts for.

  [[nodiscard]] bool is_pageable() const { return range.empty(); }
  [[nodiscard]] bool tracks_writes() const {
    return kind == MemoryKind::device && !released && !is_pageable();
  }
  /// A release comes after the host functions that are queued before it.
  [[nodiscard]] bool outlives_running_code() const {
    return release_unordered ? InsideCall::current() != nullptr
                             : std::ranges::any_of(released_after, is_after_running_code);
  }
  void count_as_written() noexcept { blind_writes = -1; }
};

/// All allocations of the simulated devices, and the latest that were released.
class Ledger {
 public:
  /// Guards this, and every track, clock and allocation.
  ForkSafeMutex mutex;
  /// Stands for all the host's memory that is in no allocation.
  const std::shared_ptr<Allocation> pageable = std::make_shared<Allocation>();

  /// It takes the place of any that it overlaps.
  void add(std::shared_ptr<Allocation> allocation);
  /// If `remember`, its address will not come back as pageable memory, and can go on naming it.
  void release(Allocation& allocation, bool remember) noexcept;

  /// Forgets the released one that holds the address, if there is one.
  void unbury(Address address);

  /// Memory from `Device::allocator()`. It answers for the addresses that no allocation holds.
  std::map<Address, std::shared_ptr<Allocation>> raw;
  /// How many calls from inside host functions may have written memory.
  Index writes_by_functions = 0;

  /// The one that holds the address or else lies closest to it, released or not; or null.
  [[nodiscard]] const Allocation* nearest(Address address) const;
  /// The one that holds the address, or null.
  [[nodiscard]] const std::shared_ptr<Allocation>& holding(Address address) const;
  /// The same, of `raw` alone.
  [[nodiscard]] const std::shared_ptr<Allocation>& raw_holding(Address address) const;
  [[nodiscard]] std::vector<const Allocation*> leaks() const;

  /// An operation that declares nothing may have written all of a device's memory.
  void write_blindly(DeviceId device) { ++blind_writes_.at(device.index); }
  /// The bytes of `device` memory that something has written.
  RangeSet& written(Allocation& allocation);

 private:
  [[nodiscard]] const std::shared_ptr<Allocation>& at_or_below(Address address) const;
  void forget(const Allocation& allocation) noexcept;

  const std::shared_ptr<Allocation> none_;
  std::map<Address, std::shared_ptr<Allocation>> allocations_;
  std::deque<std::shared_ptr<Allocation>> graves_;
  std::array<Index, max_devices> blind_writes_{};
};

}  // namespace shoal::sim
