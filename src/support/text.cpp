#include "support/text.hpp"

#include "support/format.hpp"

#include <array>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <fstream>

namespace shoal {
namespace {

constexpr const char* not_standard = "an exception that is not a std::exception";

}  // namespace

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

std::string one_line(std::string_view text) {
  std::string line;
  for (const char letter : text) {
    if (const auto code = static_cast<unsigned char>(letter); code < 0x20 || code == 0x7f) {
      line += formatted("\\x{:02x}", code);
    } else {
      line += letter;
    }
  }
  return line;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || stop != text.data() + text.size()) {
    return std::nullopt;
  }
  return value;
}

std::optional<std::int64_t> keyed_number(const std::string& file, std::string_view key) {
  std::ifstream in(file);
  for (std::string word; in >> word; std::getline(in, word)) {
    if (word == key) {
      return in >> word ? parse_integer(word) : std::nullopt;
    }
  }
  return std::nullopt;
}

std::string byte_count(std::int64_t bytes) {
  constexpr std::array units{"MiB", "GiB", "TiB", "PiB", "EiB"};
  double amount = static_cast<double>(bytes) / (1024 * 1024);
  if (amount < 1) {
    return formatted("{} byte{}", bytes, bytes == 1 ? "" : "s");
  }
  std::size_t unit = 0;
  while (amount >= 1024) {
    amount /= 1024;
    ++unit;
  }
  return formatted("{} bytes ({:.4g} {})", bytes, amount, units[unit]);
}

std::string place(SourceLocation where) {
  return where.line() == 0 ? "an unknown place"
                           : formatted("{}:{}", where.file_name(), where.line());
}

std::string message_of(std::exception_ptr exception) {
  try {
    std::rethrow_exception(std::move(exception));
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return not_standard;
  }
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

void warn(std::string_view what, const std::exception_ptr& exception) noexcept {
  try {
    std::rethrow_exception(exception);
  } catch (const std::exception& error) {
    warn(what, error.what());
  } catch (...) {
    warn(what, not_standard);
  }
}

}  // namespace shoal
