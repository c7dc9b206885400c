#include "support/text.hpp"

#include "support/format.hpp"

#include <array>
#include <charconv>
#include <cstdio>
#include <cstdlib>

namespace shoal {

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') {
      c = static_cast<char>(c - 'A' + 'a');
    }
  }
  return lower;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) {
    return {};
  }
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || stop != text.data() + text.size()) {
    return std::nullopt;
  }
  return value;
}

std::string byte_count(std::int64_t bytes) {
  constexpr std::array units{"MiB", "GiB", "TiB", "PiB", "EiB"};
  double amount = static_cast<double>(bytes) / (1024 * 1024);
  if (amount < 1) {
    return formatted("{} bytes", bytes);
  }
  std::size_t unit = 0;
  for (; amount >= 1024; amount /= 1024) {
    ++unit;
  }
  return formatted("{} bytes ({:.4g} {})", bytes, amount, units[unit]);
}

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  const std::string_view text = trimmed(value == nullptr ? "" : value);
  return text.empty() ? std::nullopt : std::optional<std::string>(text);
}

void warn(std::string_view what, std::string_view detail) noexcept {
  static_cast<void>(std::fprintf(stderr, "shoal: %.*s: %.*s\n", static_cast<int>(what.size()),
                                 what.data(), static_cast<int>(detail.size()), detail.data()));
}

}  // namespace shoal
