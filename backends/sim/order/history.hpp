#pragma once

#include "sim/memory/range.hpp"
#include "sim/order/order.hpp"

#include <map>
#include <memory>
#include <vector>

namespace shoal::sim {

/// One operand of one operation.
struct Access {
  std::shared_ptr<const Call> call;
  const char* role = "";
  bool writes = false;
};

/// An earlier access that is not ordered before a later one, and the first bytes that they share.
struct Conflict {
  Access earlier;
  Range bytes;
};

/// Who has touched which bytes of one buffer, of the work that the host has not waited for.
class History {
 public:
  /// If it throws, it still knows all the earlier accesses.
  void add(Access access, std::shared_ptr<const Ranges> ranges);

  /// For each lane that has any, its last access that conflicts with one of `ranges`.
  [[nodiscard]] std::vector<Conflict> conflicts(const Ranges& ranges, bool writes,
                                                const Known& known) const;
  /// The parts of `ranges` at which such an access would meet nothing, in whatever order it came.
  [[nodiscard]] Ranges undisturbed(Ranges ranges, bool writes) const;

 private:
  struct Recent {
    Access access;
    std::shared_ptr<const Ranges> ranges;
  };
  struct Link;
  /// The accesses to some bytes, the latest first. Neighbouring bytes share their lists' tails.
  using List = std::shared_ptr<const Link>;

  static List in_front(const Access& access, List rest);
  static List unordered_with(const List& list, const Clock& clock);
  void index(const Recent& recent);
  void forget_awaited();
  [[nodiscard]] bool may_be_in_index(const Known& known) const;

  // Most accesses are waited for or repeated soon, so they are indexed only when many have piled
  // up.
  std::vector<Recent> recent_;
  // An access stands for those that are ordered before it, but a read not for a write.
  RangeMap<List> reads_;
  RangeMap<List> writes_;
  std::map<std::uint64_t, std::shared_ptr<const Call>> last_indexed_;  // by the id of its track
};

}  // namespace shoal::sim
