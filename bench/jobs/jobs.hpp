// The jobs, each with its data and its plan.
#pragma once

#include <shoal/plan.hpp>
#include <shoal/queue.hpp>

#include "jobs/eigen.hpp"

#include <functional>
#include <string>
#include <vector>

namespace shoal::bench {

struct Job {
  Index items = 0;
  std::function<Plan(Queue&)> plan;
  Variants peers;
  /// Restores the data that a run changes.
  std::function<void()> reset;
  /// Some of what a run has written, to compare.
  std::function<std::vector<double>()> results;
};

struct JobMaker {
  std::string name;
  std::string group;  ///< Those of one group also get a geometric mean.
  bool is_double;
  /// With `items` items, or if that is 0 with operands of about `bytes`.
  std::function<Job(Index bytes, Index items)> make;
};

std::vector<JobMaker> all_jobs();

/// A job at any order, without a peer.
struct Sweep {
  std::string name;
  std::function<Job(Index bytes, int order)> make;
};

std::vector<Sweep> all_sweeps();

}  // namespace shoal::bench
