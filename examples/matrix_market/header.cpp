#include "header.hpp"

#include <fmt/format.h>

#include <cctype>
#include <initializer_list>
#include <string>
#include <utility>

#include "numbers.hpp"

namespace matrix_market {
namespace {

constexpr std::string_view example_banner = "\"%%MatrixMarket matrix coordinate real general\"";

/// The banner, in lower case and from "matrixmarket" on. Blank lines and comments may precede it.
std::string find_banner(Lines& lines) {
  while (lines.next()) {
    std::string text = lines.text();
    for (char& letter : text) {
      letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    }
    if (text.erase(0, text.find_first_not_of("% \t")).starts_with("matrixmarket")) {
      return text;
    }
    if (!lines.words().empty()) {
      lines.fail(fmt::format("expected a banner such as {}, but found {}", example_banner,
                             quote(lines.text())));
    }
  }
  lines.fail(lines.number() == 0 ? "the file is empty"
                                 : fmt::format("there is no banner such as {}", example_banner));
}

template <class Value>
Value choose(const Lines& lines, std::string_view role, std::string_view word,
             std::initializer_list<std::pair<std::string_view, Value>> choices) {
  std::string accepted;
  for (const auto& [name, value] : choices) {
    if (name == word) {
      return value;
    }
    accepted.append(accepted.empty() ? "" : ", ").append(name);
  }
  lines.fail(fmt::format("the {} {} is not supported; these are: {}", role, quote(word), accepted));
}

Header read_banner(Lines& lines) {
  const std::string banner = find_banner(lines);
  const auto words = split(std::string_view{banner}.substr(0, banner.find_first_of("%#")));
  if (words.size() != 5) {
    lines.fail(fmt::format("the banner has {} words, but needs 5, as in {}", words.size(),
                           example_banner));
  }
  if (words[1] != "matrix") {
    lines.fail(fmt::format("the object {} is not supported; only matrix is", quote(words[1])));
  }
  Header header;
  header.format = choose<Format>(lines, "format", words[2],
                                 {{"coordinate", Format::coordinate}, {"array", Format::array}});
  header.field = choose<Field>(lines, "field", words[3],
                               {{"real", Field::real},
                                {"double", Field::real},
                                {"integer", Field::integer},
                                {"pattern", Field::pattern}});
  header.symmetry = choose<Symmetry>(lines, "symmetry", words[4],
                                     {{"general", Symmetry::general},
                                      {"symmetric", Symmetry::symmetric},
                                      {"hermitian", Symmetry::symmetric},
                                      {"skew-symmetric", Symmetry::skew}});
  if (header.field == Field::pattern &&
      (header.format == Format::array || header.symmetry == Symmetry::skew)) {
    lines.fail("a pattern has no values, so it cannot be an array or skew-symmetric");
  }
  return header;
}

std::int64_t parse_size(const Lines& lines, std::string_view word, std::string_view role) {
  const std::int64_t size = parse_integer(lines, word, role);
  if (size < 0) {
    lines.fail(fmt::format("the {} is negative: {}", role, size));
  }
  return size;
}

std::int64_t array_entries(const Lines& lines, const Header& header) {
  if (static_cast<double>(header.rows) * static_cast<double>(header.cols) > 0x1p62) {
    lines.fail(fmt::format("an array of {} x {} is too large", header.rows, header.cols));
  }
  const std::int64_t all = header.rows * header.cols;
  switch (header.symmetry) {
    case Symmetry::symmetric: return (all + header.rows) / 2;
    case Symmetry::skew: return (all - header.rows) / 2;
    case Symmetry::general: break;
  }
  return all;
}

}  // namespace

Header read_header(Lines& lines) {
  Header header = read_banner(lines);
  if (!lines.next_with_words()) {
    lines.fail("the file ends before its size line");
  }
  const auto& words = lines.words();
  const bool is_array = header.format == Format::array;
  if (words.size() != (is_array ? 2U : 3U)) {
    lines.fail(fmt::format("expected the size line, \"rows columns{}\", but found {}",
                           is_array ? "" : " entries", quote(lines.text())));
  }
  header.size_line = lines.number();
  header.rows = parse_size(lines, words[0], "number of rows");
  header.cols = parse_size(lines, words[1], "number of columns");
  if (header.symmetry != Symmetry::general && header.rows != header.cols) {
    lines.fail(fmt::format("the banner declares a symmetry, but {} x {} is not square", header.rows,
                           header.cols));
  }
  header.entries =
      is_array ? array_entries(lines, header) : parse_size(lines, words[2], "number of entries");
  return header;
}

}  // namespace matrix_market
