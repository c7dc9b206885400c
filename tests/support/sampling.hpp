#pragma once

#include "validation/random.hpp"

#include <algorithm>
#include <cstdlib>

namespace shoal::validation {

/// Whether to run the next of a test's generated problems: all of them, or with SHOAL_TEST_SAMPLE=N
/// one in N, the same ones in every run. It is for emulators and sanitizers.
inline bool sampled() {
  static const Index one_in = [] {
    const char* text = std::getenv("SHOAL_TEST_SAMPLE");
    return text == nullptr ? 1 : std::max<Index>(std::strtol(text, nullptr, 10), 1);
  }();
  static Random random{0};
  return random.one_in(one_in);
}

}  // namespace shoal::validation
