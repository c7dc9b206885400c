#pragma once

#include "sim/history.hpp"
#include "sim/order.hpp"
#include "sim/range.hpp"
#include "sim/settings.hpp"
#include "support/fork.hpp"

#include <shoal/memory_kind.hpp>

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
  Clock released_after;        ///< Kept only if that holds a host function.

  History history;
  RangeSet written;        ///< Of `device` memory.
  Index blind_writes = 0;  ///< Those of the ledger's that `written` accounts for.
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
  void release(Allocation& allocation, bool remember);

  /// Forgets the released one that holds the address, if there is one.
  void unbury(Address address);

  /// Memory from `Device::allocator()`. It answers for the addresses that no allocation holds.
  std::map<Address, std::shared_ptr<Allocation>> raw;
  /// How many calls from inside host functions may have written memory.
  Index writes_by_functions = 0;

  /// The last that starts at or below the address, released or not.
  [[nodiscard]] const std::shared_ptr<Allocation>& at_or_below(Address address) const;
  /// The one that holds the address, or null.
  [[nodiscard]] const std::shared_ptr<Allocation>& holding(Address address) const;
  [[nodiscard]] std::vector<const Allocation*> leaks() const;

  /// An operation that declares nothing may have written all of a device's memory.
  void write_blindly(DeviceId device) { ++blind_writes_.at(device.index); }
  /// The bytes of `device` memory that something has written.
  RangeSet& written(Allocation& allocation);

 private:
  void forget(const Allocation& allocation);

  const std::shared_ptr<Allocation> none_;
  std::map<Address, std::shared_ptr<Allocation>> allocations_;
  std::deque<std::shared_ptr<Allocation>> graves_;
  std::array<Index, max_devices> blind_writes_{};
};

}  // namespace shoal::sim
