#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shoal {

/// ASCII only, whatever the locale.
std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);

/// The whole text as a decimal number, if it is one and fits.
std::optional<std::int64_t> parse_integer(std::string_view text);

/// Such as "1032 bytes" or "33554432 bytes (32 MiB)".
std::string byte_count(std::int64_t bytes);

/// An environment variable, trimmed. An empty one counts as unset.
std::optional<std::string> environment(const char* name);

/// Writes one line to standard error, for a failure that has nobody to be thrown to.
void warn(std::string_view what, std::string_view detail) noexcept;

}  // namespace shoal
