#pragma once

#include "cpu/scratch.hpp"
#include "device/workers.hpp"
#include "ops/family.hpp"

#include <shoal/detail/function.hpp>

#include <span>
#include <vector>

namespace shoal::cpu {

/// Shares the work of one operation out among threads, by its estimated time. The work is a
/// sequence of *segments*, each of some equal *units*: items, groups of them, or blocks of one.
/// Making a schedule does not depend on the threads, so a plan keeps it.
class Schedule {
 public:
  /// What happens to a unit that is too much for one thread.
  enum class Sharing : std::uint8_t {
    none,      ///< One does it all the same.
    in_parts,  ///< It is cut into parts that do not depend on each other.
    by_all,    ///< It runs before the others, and gets all the workers for loops of its own.
  };

  /// The range [begin, end) of a segment, in which u is part `u % parts` of unit `u / parts`.
  struct Share {
    std::size_t segment;
    Index parts;
    Index begin;
    Index end;
    backend::Workers& workers = backend::Serial::instance();
  };

  /// Times are in double-precision multiply-adds, of which a core does some twenty in a nanosecond.
  /// What a byte takes depends on how often a family's kernels move it.
  static double time_of(const ops::Cost& cost, ops::ElementType type, double per_byte) {
    constexpr double per_step = 100;
    return cost.flops * (math::is_double(type) ? 0.5 : 0.25) + cost.bytes * per_byte +
           cost.steps * per_step;
  }

  /// `time` is that of all the units together.
  void add(Index units, double time, Sharing sharing = Sharing::none);

  /// Calls `compute` on shares that cover all units, each with the scratch of its thread.
  void run(backend::Workers& workers, detail::FunctionRef<const Share&, Scratch&> compute) const;

  /// Into how many tasks `run` cuts it, and the shares of one of them.
  [[nodiscard]] Index tasks(int threads) const;
  void for_each_share(Index task, Index tasks, int threads,
                      detail::FunctionRef<const Share&> visit) const;

 private:
  struct Segment {
    Index units = 0;
    double start = 0;  // the time of all before it
    double end = 0;
    Sharing sharing = Sharing::none;

    [[nodiscard]] double unit_time() const { return (end - start) / static_cast<double>(units); }
  };

  [[nodiscard]] std::span<const Segment> segments() const {
    return several_.empty() ? std::span<const Segment>(&last_, 1) : several_;
  }
  [[nodiscard]] Index parts(const Segment& segment, int threads) const;
  [[nodiscard]] bool takes_all(const Segment& segment, int threads) const;

  Segment last_;  // a lone segment needs no allocation
  std::vector<Segment> several_;
};

}  // namespace shoal::cpu
