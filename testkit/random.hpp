#pragma once

#include <shoal/index.hpp>

#include <bit>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <string_view>
#include <utility>
#include <vector>

namespace shoal::testkit {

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
    return std::bit_cast<double>(drawn << 63U | std::bit_cast<std::uint64_t>(0.5) | drawn >> 12U);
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

/// A seed that is made of words.
constexpr std::uint64_t seed_of(std::string_view text) {
  std::uint64_t seed = 0;
  for (const char letter : text) {
    seed = seed * 131 + static_cast<unsigned char>(letter);
  }
  return seed;
}

}  // namespace shoal::testkit
