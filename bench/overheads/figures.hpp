#pragma once

#include <shoal/index.hpp>

#include <benchmark/benchmark.h>

#include <chrono>

// A benchmark's figure is its nanoseconds for each iteration, unless it says otherwise with these.
namespace shoal::bench {

/// The counter that holds the figure itself.
inline constexpr const char* figure_counter = "figure";
inline constexpr const char* units_counter = "units";

/// Makes the figure the time for each of an iteration's calls or items.
inline void count_units(benchmark::State& state, Index units) {
  state.counters[units_counter] = static_cast<double>(units);
}

inline double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double resident_mebibytes();

}  // namespace shoal::bench
