#pragma once

#include "cpu/isa.hpp"
#include "cpu/schedule.hpp"
#include "ops/fused/rounds.hpp"

#include <cstdint>
#include <memory>

namespace shoal::cpu {

/// How the items of a fused function are computed.
enum class Way : std::uint8_t {
  steps,  ///< As ordinary operations, on slices that stay in the cache.
  lanes,  ///< One in each slot of a vector, by a tape.
  code,   ///< The same, by machine code.
};

/// Computes the items of one bin of a fused function.
class Runner {
 public:
  /// How many items make a unit of a schedule, what they take, and how they are shared.
  struct Grain {
    Index items;
    double item_time;
    Schedule::Sharing sharing = Schedule::Sharing::none;
  };

  virtual ~Runner() = default;

  [[nodiscard]] virtual Way way() const = 0;
  [[nodiscard]] virtual Grain grain() const = 0;
  /// The items [first, end) of a round.
  virtual void run(const ops::Round& round, Index first, Index end, backend::Workers& workers,
                   Scratch& scratch) const = 0;
};

std::unique_ptr<Runner> make_step_runner(const ops::Fused& op, const ops::Fused::Bin& bin, Isa isa);

struct LaneManner {
  Way way;
  int together = 1;          ///< As in a `Walk`.
  bool from_memory = false;  ///< Whether it pays to prefetch.
};

/// Null if the values of a bundle would not fit the scratch.
std::unique_ptr<Runner> make_lane_runner(const ops::Fused& op, const ops::Fused::Bin& bin, Isa isa,
                                         const LaneManner& manner);

}  // namespace shoal::cpu
