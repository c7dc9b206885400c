#pragma once

#include <fmt/core.h>

#include <string>

namespace shoal {

std::string format_erased(fmt::string_view text, fmt::format_args args);

/// `fmt::format`, with its body compiled once for the library and not once for each file.
template <class... Args>
std::string formatted(fmt::format_string<const Args&...> text, const Args&... args) {
  return format_erased(text, fmt::make_format_args(args...));
}

}  // namespace shoal
