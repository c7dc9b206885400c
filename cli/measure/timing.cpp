#include "measure/timing.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <ctime>
#include <thread>
#include <utility>

namespace shoal::measure {
namespace {

/// A warm-up is this many times shorter than its sample.
constexpr int warm_up_divisor = 4;

Seconds time_calls(const Trial& trial, int calls) {
  const auto start = std::chrono::steady_clock::now();
  trial.run(calls);
  return std::chrono::steady_clock::now() - start;
}

/// The processor time that all threads of this process have used.
Seconds processor_time() { return Seconds{static_cast<double>(std::clock()) / CLOCKS_PER_SEC}; }

/// Sleeps until the process is idle. A thread pool spins when its work ends (OpenMP's for 5 to
/// 200 ms, by runtime), and would take a core from whatever is timed next.
void pause_until_idle() {
  // The kernel may account for another thread's time only once a tick, which is up to 10 ms.
  constexpr Seconds nap{0.01};
  constexpr int max_naps = 30;
  for (int i = 0; i < max_naps; ++i) {
    const Seconds before = processor_time();
    std::this_thread::sleep_for(nap);
    if (processor_time() - before < nap / 2) {
      return;
    }
  }
}

void pause_for(const Method& method) {
  (method.pause != nullptr ? method.pause : pause_until_idle)();
}

/// How many calls fill a sample. More than one sync's worth is rounded to whole syncs.
int calibrate(const Trial& trial, const Method& method) {
  if (trial.max_calls == 1 || trial.one_by_one) {
    return 1;
  }
  const int most = std::max(1, trial.max_calls / (warm_up_divisor + 1) * warm_up_divisor);
  pause_for(method);
  for (int calls = 1;; calls = std::min(2 * calls, most)) {
    trial.reset();
    // The faster of two, since one interruption would make every sample too short.
    Seconds taken = time_calls(trial, calls);
    if (taken < 10 * method.sample) {
      trial.reset();
      taken = std::min(taken, time_calls(trial, calls));
    }
    if (calls == most || taken >= method.sample / 4) {
      const double wanted = std::ceil(calls * (method.sample / taken));
      const int chosen = static_cast<int>(std::clamp(wanted, 1.0, static_cast<double>(most)));
      return chosen > method.calls_per_sync ? chosen - chosen % method.calls_per_sync : chosen;
    }
  }
}

Sample take_sample(const Trial& trial, int calls, const Method& method) {
  trial.reset();
  pause_for(method);
  if (trial.max_calls > 1) {
    trial.run(std::max(1, calls / warm_up_divisor));
  }
  const Seconds before = processor_time();
  const Seconds taken = time_calls(trial, calls);
  return {taken.count() / calls, (processor_time() - before) / taken};
}

Sample sample_one_by_one(const Trial& trial, const Method& method) {
  constexpr std::size_t warm_ups = 2;
  pause_for(method);
  std::vector<Sample> calls;
  for (Seconds total{}; total < method.sample || calls.size() < warm_ups + 3;) {
    trial.reset();
    const Seconds taken = time_calls(trial, 1);
    calls.push_back({taken.count(), 0});
    total += taken;
  }
  return {summarize({calls.begin() + warm_ups, calls.end()}, 1).median, 0};
}

/// Leaves the samples sorted by that field.
double median(std::vector<Sample>& samples, double Sample::* field) {
  std::ranges::sort(samples, {}, field);
  return (samples[(samples.size() - 1) / 2].*field + samples[samples.size() / 2].*field) / 2;
}

}  // namespace

Timing summarize(std::vector<Sample> samples, int calls) {
  const double cores = median(samples, &Sample::cores);
  const double seconds = median(samples, &Sample::seconds);
  return {.median = seconds,
          .fastest = samples.front().seconds,
          .slowest = samples.back().seconds,
          .calls = calls,
          .cores = cores};
}

std::vector<Timing> time_interleaved(std::span<const Trial> trials, const Method& method) {
  std::vector<int> calls(trials.size());
  std::ranges::transform(trials, calls.begin(),
                         [&](const Trial& trial) { return calibrate(trial, method); });

  std::vector<std::vector<Sample>> samples(trials.size());
  for (int round = 0; round < method.rounds; ++round) {
    for (std::size_t i = 0; i < trials.size(); ++i) {
      const bool one_by_one = trials[i].one_by_one && trials[i].max_calls > 1;
      samples[i].push_back(one_by_one ? sample_one_by_one(trials[i], method)
                                      : take_sample(trials[i], calls[i], method));
    }
  }

  std::vector<Timing> timings(trials.size());
  for (std::size_t i = 0; i < trials.size(); ++i) {
    timings[i] = summarize(std::move(samples[i]), calls[i]);
  }
  return timings;
}

}  // namespace shoal::measure
