#pragma once

#include "sim/memory/range.hpp"
#include "sim/order/history.hpp"
#include "support/fork.hpp"
#include "support/host/platform.hpp"

#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <random>
#include <vector>

namespace shoal::sim {

/// The pages behind one simulated device's own memory, or behind its pinned and unified memory.
///
/// Pages that the host must not touch are protected, and opened while the device works on them:
/// all of the device's own, and of the others those that pending work has claimed. Addresses are
/// handed out round a ring that is far larger than the memory.
class Arena {
 public:
  enum class Side : std::uint8_t { device, host };
  struct Region;

  /// Whole pages that a pending operation will read or write.
  struct Claim {
    Region* region;
    Ranges pages;
    Access access;
  };
  using ClaimHandle = std::list<Claim>::iterator;

  /// The bytes to which a larger allocation than 1 MiB is rounded.
  static constexpr Index granule = Index{2} << 20;

  /// Throws `Unavailable` if the process may not reserve the address space.
  Arena(Side side, Index capacity, Index seed);
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  [[nodiscard]] bool holds(Address address) const noexcept { return span_.contains(address); }
  [[nodiscard]] bool meets(Range range) const { return !intersection(span_, range).empty(); }
  [[nodiscard]] Side side() const noexcept { return side_; }
  [[nodiscard]] Index free_bytes();

  /// Null if it is full.
  void* allocate(Index bytes);
  /// The pages stay until no pending work has them pinned.
  void deallocate(void* memory) noexcept;
  /// Fresh memory in its place; the same, if the ring or the host has no room.
  void* renew(void* memory) noexcept;
  /// Says that the buffer is all that is used of the memory that starts where it does.
  void fit(Range buffer) noexcept;

  /// The bytes behind the region's buffer, in the pages that `narrow` would leave open.
  Range canary_near(const Region& region, Range used);
  /// Appends the first bytes behind the buffers that a ticket keeps, unless they are very many.
  void list_canaries(std::uint64_t ticket, Ranges& canaries);

  /// Keeps the region that holds the address, if there is one, until `unpin`.
  Region* pin(Address address);
  void unpin(Region* region) noexcept;
  /// Keeps all regions that there are now, until `unpin_all` is given the result.
  std::uint64_t pin_all();
  void unpin_all(std::uint64_t ticket) noexcept;

  /// The granules that hold any of the ranges. Opening no less keeps huge pages whole.
  static Ranges granules_of(const Region& region, const Ranges& ranges);
  [[nodiscard]] Ranges whole_pages_of(const Ranges& ranges) const;

  /// Lets the device touch the granules, or all that there is, until `done` or `all_done`.
  void open(Region& region, const Ranges& granules);
  /// Leaves only the pages around `used` open, unless the region has more `users` than these.
  void narrow(Region& region, Range used, int users) noexcept;
  void done(Region& region) noexcept;
  void open_all(std::uint64_t ticket);
  void all_done() noexcept;
  /// Protects again what is done with. It is put off, since the next operation may want the same.
  void close_done() noexcept;

  /// Nothing if too many pages are claimed already.
  std::optional<ClaimHandle> claim(Region& region, Ranges pages, const Access& access);
  void unclaim(ClaimHandle claim) noexcept;
  /// In a forked child, gives the host back the pages of work that will never run there.
  void void_parents_claims() noexcept;
  /// The pending access because of which the host cannot touch the address.
  std::optional<Access> claim_at(Address address);

  struct Region {
    Range range;      // whole pages
    Index guard = 0;  // the protected bytes behind it
    Address used_up_to = 0;
    Index booked = 0;  // 0 once it is deallocated
    std::uint64_t born = 0;
    std::uint64_t died = 0;
    Region* next_kept = nullptr;  // for the same ticket
    int pins = 0;
    int users = 0;
    Range opened;
    std::vector<bool> poisoned;  // by granule
    struct Page {
      std::uint32_t readers = 0;
      std::uint32_t writers = 0;
    };
    std::vector<Page> pages;  // empty until it is first claimed
  };

 private:
  using Tickets = std::map<std::uint64_t, Region*>;

  // So many regions have a guard, each of which may cost two mappings.
  static constexpr std::size_t most_guarded = 1024;

  static bool set_protection(Range range, platform::Protection protection) noexcept;
  static void make_accessible(Range range);
  [[nodiscard]] Range pages_around(const Region& region, Range used) const;
  Region* make_region(Index bytes, Index booked);
  std::optional<Address> find_room(Index bytes, Index guard);
  Region* region_at(Address address);
  void retire(Region& region) noexcept;
  bool keep_for_ticket(Region& region, Tickets::iterator later) noexcept;
  void free_if_unused(Region& region) noexcept;
  static void poison(Region& region, Range range) noexcept;
  void count_claim(const Claim& claim, int change) noexcept;
  void protect(const Region& region, Range range) noexcept;

  const Side side_;
  const Index capacity_;
  const Index page_;
  const Range span_;

  ForkSafeMutex mutex_;
  std::map<Address, Region> regions_;
  Address next_;
  Index booked_ = 0;
  std::size_t guarded_ = 0;
  std::minstd_rand random_;

  std::uint64_t time_ = 0;  // orders births, deaths and tickets
  Tickets tickets_;         // each with the dead regions of which it is the latest keeper

  std::map<Address, Region*> opened_;
  std::map<std::uint64_t, Region*> unpoisoned_;  // by birth
  int users_of_all_ = 0;
  bool all_opened_ = false;

  std::list<Claim> claims_;
  std::size_t claimed_runs_ = 0;
  unsigned generation_ = process_generation();
};

}  // namespace shoal::sim
