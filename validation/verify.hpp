#pragma once

#include "validation/element.hpp"
#include "validation/problem.hpp"

#include <optional>
#include <string>

namespace shoal::validation {

/// What is wrong, in words, or nothing if all is well.
using Failure = std::optional<std::string>;

/// All of a problem's memory on the device, as it was found afterwards.
struct Outcome {
  Bytes alpha;  ///< Empty unless indirect.
  Bytes beta;   ///< Empty unless indirect.
  Bytes a;
  Bytes b;
  Bytes output;

  friend bool operator==(const Outcome&, const Outcome&) = default;
};

/// The outcome of doing nothing.
Outcome untouched(const Problem& problem);

/// Holds each output element to the oracle's bound, and every other byte to its old value. A
/// failure names the first fault, and describes the problem with its seed.
Failure verify(const Problem& problem, const Outcome& outcome);

}  // namespace shoal::validation
