#include "numbers.hpp"

#include <fmt/format.h>

#ifdef __APPLE__
#include <xlocale.h>
#endif

#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <string>
#include <system_error>

namespace matrix_market {
namespace {

template <class Number>
std::errc parse_all(std::string_view text, Number& value) {
  const char* begin = text.data();
  const char* end = begin + text.size();
  const auto result = std::from_chars(begin, end, value);
  return result.ptr == end ? result.ec : std::errc::invalid_argument;
}

#ifdef __APPLE__  // Apple's library parses reals only from macOS 26 on
std::errc parse_all(const std::string& text, double& value) {
  char* end = nullptr;
  errno = 0;
  value = strtod_l(text.c_str(), &end, nullptr);
  if (text.empty() || end != text.data() + text.size() ||
      text.find_first_of("xX") != std::string::npos) {
    return std::errc::invalid_argument;
  }
  return errno == ERANGE && (value == 0 || std::isinf(value)) ? std::errc::result_out_of_range
                                                              : std::errc{};
}
#endif

/// Respells a number for `std::from_chars`, which, unlike `strtod`, ignores the locale.
std::string in_c_spelling(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) {
    word.remove_prefix(1);
  }
  std::string text{word};
  if (const auto letter = text.find_first_of("eEdDqQ"); letter != std::string::npos) {
    text[letter] = 'e';
  } else if (const auto sign = text.find_first_of("+-", 1); sign != std::string::npos) {
    // Fortran drops the letter to make room for a third digit. Nothing else is taken for that.
    if (text.size() - sign == 4 && text.find('.') < sign) {
      text.insert(sign, 1, 'e');
    }
  }
  return text;
}

[[noreturn]] void refuse(const Lines& lines, std::string_view word, std::string_view role,
                         std::string_view fault) {
  lines.fail(fmt::format("the {} {} {}", role, quote(word), fault));
}

}  // namespace

double parse_real(const Lines& lines, std::string_view word, std::string_view role) {
  double value = 0;
  const std::errc status = parse_all(in_c_spelling(word), value);
  if (status == std::errc::result_out_of_range) {
    refuse(lines, word, role, "is outside the range of double precision");
  }
  if (status != std::errc{}) {
    refuse(lines, word, role,
           word.find(',') == std::string_view::npos
               ? "is not a number"
               : "is not a number: use a point for decimals, and no commas");
  }
  if (!std::isfinite(value)) {
    refuse(lines, word, role, "is not finite");
  }
  return value;
}

std::int64_t parse_integer(const Lines& lines, std::string_view word, std::string_view role) {
  if (std::int64_t value = 0; parse_all(word, value) == std::errc{}) {
    return value;
  }
  const double value = parse_real(lines, word, role);
  if (value != std::trunc(value)) {
    refuse(lines, word, role, "is not a whole number");
  }
  // From here on a double cannot tell one whole number from the next.
  if (std::abs(value) >= 0x1p53) {
    refuse(lines, word, role, "is too large");
  }
  return static_cast<std::int64_t>(value);
}

}  // namespace matrix_market
