#pragma once

#include "sim/order.hpp"
#include "sim/range.hpp"

#include <functional>
#include <memory>
#include <vector>

namespace shoal::sim {

/// One operand of one operation.
struct Access {
  std::shared_ptr<const Call> call;
  const char* role = "";
  bool writes = false;

  friend bool operator==(const Access&, const Access&) = default;
};

/// An earlier access that is not ordered before a later one, and the first bytes that they share.
struct Conflict {
  Access earlier;
  Range bytes;
};

/// Who has touched which bytes of one buffer, of the work that the host has not waited for.
class History {
 public:
  /// The last operation of a track that is ordered before the one in question.
  using Known = std::function<Tick(const Track&)>;

  void add(Access access, std::shared_ptr<const Ranges> ranges);

  /// For each lane that has any, its last access that conflicts with one of `ranges`.
  [[nodiscard]] std::vector<Conflict> conflicts(const Ranges& ranges, bool writes,
                                                const Known& known) const;

 private:
  struct Recent {
    Access access;
    std::shared_ptr<const Ranges> ranges;
  };

  // Ticks rise, so the last access to a byte stands for all before it. Most are waited for or
  // repeated soon, so they go into the maps only when many have piled up.
  struct Lane {
    std::shared_ptr<Track> track;
    Tick last = 0;
    Tick last_indexed = 0;
    std::vector<Recent> recent;
    RangeMap<Access> reads;
    RangeMap<Access> writes;

    void index_recent();
  };

  std::vector<Lane> lanes_;
};

}  // namespace shoal::sim
