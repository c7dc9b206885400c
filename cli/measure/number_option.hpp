// For the files that declare a benchmark's options, and so include CLI11 anyway.
#pragma once

#include <shoal/index.hpp>

#include <CLI/CLI.hpp>

#include <charconv>
#include <string>

namespace shoal::measure {

/// A transform that accepts a decimal number from `low` to `high`. CLI11's own range check reads
/// "010" as octal and, in some versions, takes an empty value for a number.
inline CLI::Validator whole_number(Index low, Index high) {
  const auto check = [low, high](std::string& text) -> std::string {
    Index value = 0;
    const char* end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data(), end, value);
    if (parsed.ec != std::errc{} || parsed.ptr != end || value < low || value > high) {
      return '"' + text + "\" is not a whole number from " + std::to_string(low) + " to " +
             std::to_string(high);
    }
    text = std::to_string(value);
    return {};
  };
  return {check, ""};
}

}  // namespace shoal::measure
