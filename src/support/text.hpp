#pragma once

#include <shoal/source_location.hpp>

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shoal {

/// ASCII only, whatever the locale.
std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);

/// The text with its control characters as escapes, such as \x0a.
std::string one_line(std::string_view text);

/// The whole text as a decimal number, if it is one and fits.
std::optional<std::int64_t> parse_integer(std::string_view text);

/// The number that follows the word `key` at the start of a line of a file.
std::optional<std::int64_t> keyed_number(const std::string& file, std::string_view key);

/// Such as "1032 bytes" or "33554432 bytes (32 MiB)".
std::string byte_count(std::int64_t bytes);

/// Such as "solver.cpp:42".
std::string place(SourceLocation where);

/// The message of an exception.
std::string message_of(std::exception_ptr exception);

/// An environment variable, trimmed. An empty one counts as unset.
std::optional<std::string> environment(const char* name);

/// Writes one line to standard error, for a failure that has nobody to be thrown to.
void warn(std::string_view what, std::string_view detail) noexcept;
/// The same with an exception's message. It needs no memory.
void warn(std::string_view what, const std::exception_ptr& exception) noexcept;

}  // namespace shoal
