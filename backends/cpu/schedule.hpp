#pragma once

#include "device/workers.hpp"
#include "ops/blas/level3.hpp"

#include <shoal/detail/function.hpp>

#include <algorithm>
#include <vector>

namespace shoal::cpu {

/// Shares a batch out among threads by its estimated cost. The *units* of a bin are its outputs,
/// or their parts if one output is too much for one thread.
class Schedule {
 public:
  /// Units [begin, end) of a bin. Unit u is part `u % parts` of output `bin.first + u / parts`.
  struct Share {
    const ops::Bin& bin;
    Index parts;
    Index begin;
    Index end;
  };

  Schedule(const ops::Level3& op, int threads);

  [[nodiscard]] Index tasks() const { return tasks_; }
  [[nodiscard]] backend::Duration duration() const;
  /// About how much memory the batch touches.
  [[nodiscard]] Index bytes() const { return static_cast<Index>(std::min(bytes_, 1e18)); }
  void for_each_share(Index task, detail::FunctionRef<const Share&> visit) const;

 private:
  [[nodiscard]] double cost(const ops::Bin& bin) const;
  [[nodiscard]] Index parts(const ops::Bin& bin, double bin_cost) const;
  [[nodiscard]] double boundary(Index task) const;

  const ops::Level3& op_;
  const int threads_;
  double total_ = 0;
  double bytes_ = 0;
  std::vector<double> ends_;  // the running cost after each bin, if there are several
  Index tasks_ = 1;
};

}  // namespace shoal::cpu
