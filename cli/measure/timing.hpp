// Times several things against each other on a machine that may be noisy.
#pragma once

#include <chrono>
#include <functional>
#include <span>
#include <vector>

namespace shoal::measure {

using Seconds = std::chrono::duration<double>;

/// Makes `calls` calls, and returns once they have all finished.
using Runner = std::function<void(int calls)>;

/// Something to time.
struct Trial {
  Runner run;
  std::function<void()> reset = [] {};  ///< Restores its data before each sample, untimed.
  /// The most calls that it can take between two resets. With 1 there is no room for a warm-up.
  int max_calls = 1 << 20;
  /// Whether a call spoils its data. Then each is timed alone after a reset, and a sample is their
  /// median.
  bool one_by_one = false;
};

struct Method {
  int rounds = 7;           ///< How many samples are taken of each trial.
  Seconds sample{0.012};    ///< How long a sample should last.
  int calls_per_sync = 16;  ///< How many of Shoal's calls are queued before each `sync()`.
  /// Whether a contender's call is so long that a sample is one call, and its check is its warm-up.
  bool long_calls = false;
  /// Puts to sleep the threads that would spin on after a sample, and returns once they have
  /// stopped. Without it, the process's use of processors is watched until it ends, which is slow.
  void (*pause)() = nullptr;
};

/// The seconds that one call took, over the rounds.
struct Timing {
  double median = 0;
  double fastest = 0;
  double slowest = 0;
  int calls = 0;     ///< In each sample.
  double cores = 0;  ///< How many this process kept busy meanwhile, at the median.

  /// The range of the rounds, as a share of the median.
  [[nodiscard]] double spread() const { return (slowest - fastest) / median; }
};

struct Sample {
  double seconds = 0;  ///< Of one call.
  double cores = 0;
};

/// There must be at least one sample.
Timing summarize(std::vector<Sample> samples, int calls);

/// Samples the trials in turn, round after round, so that a change in the machine's speed falls on
/// all alike. Each sample follows a pause and a warm-up.
std::vector<Timing> time_interleaved(std::span<const Trial> trials, const Method& method);

}  // namespace shoal::measure
