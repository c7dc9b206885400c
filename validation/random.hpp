#pragma once

#include <shoal/index.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <utility>
#include <vector>

namespace shoal::validation {

/// SplitMix64. Unlike `<random>`'s distributions, it gives one sequence under every standard
/// library, so the seed in a user's report reproduces anywhere.
class Random {
 public:
  explicit Random(std::uint64_t seed) noexcept : state_(seed) {}

  std::uint64_t bits() noexcept {
    std::uint64_t z = state_ += 0x9E3779B97F4A7C15U;
    z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27U)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31U);
  }

  /// From `low` to `high`, both included.
  Index between(Index low, Index high) noexcept {
    return low + static_cast<Index>(bits() % static_cast<std::uint64_t>(high - low + 1));
  }

  bool one_in(Index cases) noexcept { return between(1, cases) == 1; }

  /// Either sign, a magnitude in [0.5, 1), and a full mantissa. No term of a sum of these is small
  /// enough to go missing unnoticed.
  double number() noexcept {
    const std::uint64_t drawn = bits();
    const double magnitude = 0.5 + static_cast<double>(drawn >> 12U) * 0x1p-53;
    return (drawn & 1U) != 0 ? -magnitude : magnitude;
  }

  template <class Range>
  auto pick(const Range& choices) {
    return *std::next(std::begin(choices), between(0, std::ssize(choices) - 1));
  }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return pick<std::initializer_list<T>>(choices);
  }

  template <class T>
  void shuffle(std::vector<T>& values) {
    for (Index i = std::ssize(values) - 1; i > 0; --i) {
      std::swap(values[i], values[between(0, i)]);
    }
  }

 private:
  std::uint64_t state_;
};

}  // namespace shoal::validation
