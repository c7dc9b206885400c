#include "matrix_market.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <fstream>
#include <system_error>
#include <tuple>

#include "header.hpp"
#include "lines.hpp"
#include "numbers.hpp"

namespace matrix_market {
namespace {

/// An entry, and the line that it comes from.
struct Listed {
  Entry entry;
  std::int64_t line = 0;
  bool mirrored = false;  ///< Whether that line lists its mirror image.
};

void require_words(const Lines& lines, std::size_t count, std::string_view layout) {
  if (lines.words().size() != count) {
    lines.fail(fmt::format("expected \"{}\", but found {}", layout, quote(lines.text())));
  }
}

std::int64_t parse_index(const Lines& lines, std::string_view word, std::string_view role,
                         std::int64_t size) {
  const std::int64_t index = parse_integer(lines, word, role);
  if (index < 1 || index > size) {
    lines.fail(fmt::format("the {} {} is outside 1 to {}", role, index, size));
  }
  return index - 1;
}

double parse_value(const Lines& lines, const Header& header) {
  if (header.field == Field::pattern) {
    return 1;
  }
  const std::string_view word = lines.words().back();
  const double value = parse_real(lines, word, "value");
  if (header.field == Field::integer && value != std::trunc(value)) {
    lines.fail(fmt::format("the value {} is not whole, but the banner says integer", quote(word)));
  }
  return value;
}

Entry parse_coordinate_entry(const Lines& lines, const Header& header) {
  const bool is_pattern = header.field == Field::pattern;
  require_words(lines, is_pattern ? 2 : 3, is_pattern ? "row column" : "row column value");
  const Entry entry{parse_index(lines, lines.words()[0], "row index", header.rows),
                    parse_index(lines, lines.words()[1], "column index", header.cols),
                    parse_value(lines, header)};
  if (header.symmetry == Symmetry::skew && entry.row == entry.col && entry.value != 0) {
    lines.fail("the diagonal of a skew-symmetric matrix must be zero");
  }
  return entry;
}

/// Follows an array down its columns, through the part that its symmetry stores.
class ArrayCursor {
 public:
  explicit ArrayCursor(const Header& header) : header_(header), row_(first_row()) {}

  Entry parse_entry(const Lines& lines) {
    require_words(lines, 1, "value");
    const Entry entry{row_, col_, parse_value(lines, header_)};
    if (++row_ == header_.rows) {
      ++col_;
      row_ = first_row();
    }
    return entry;
  }

 private:
  [[nodiscard]] std::int64_t first_row() const {
    if (header_.symmetry == Symmetry::general) {
      return 0;
    }
    return header_.symmetry == Symmetry::skew ? col_ + 1 : col_;
  }

  Header header_;
  std::int64_t col_ = 0;
  std::int64_t row_;
};

std::vector<Listed> read_entries(Lines& lines, const Header& header) {
  const bool is_array = header.format == Format::array;
  ArrayCursor cursor{header};
  std::vector<Listed> listed;
  for (std::int64_t count = 0; count < header.entries; ++count) {
    if (!lines.next_with_words()) {
      lines.fail(fmt::format("the file ends after {} of the {} entries that line {} declares",
                             count, header.entries, header.size_line));
    }
    const Entry entry =
        is_array ? cursor.parse_entry(lines) : parse_coordinate_entry(lines, header);
    if (is_array && entry.value == 0) {
      continue;
    }
    listed.push_back({entry, lines.number()});
    if (header.symmetry != Symmetry::general && entry.row != entry.col) {
      const double value = header.symmetry == Symmetry::skew ? -entry.value : entry.value;
      listed.push_back({{entry.col, entry.row, value}, lines.number(), true});
    }
  }
  if (lines.next_with_words()) {
    lines.fail(fmt::format("there is more than the {} entries that line {} declares: {}",
                           header.entries, header.size_line, quote(lines.text())));
  }
  return listed;
}

/// Sorts the entries, and merges those at one position.
std::vector<Entry> assemble(std::vector<Listed> listed, const Lines& lines, Field field) {
  std::ranges::sort(listed, {}, [](const Listed& item) {
    return std::tuple{item.entry.row, item.entry.col, item.line};
  });
  std::vector<Entry> entries;
  const Listed* first_here = nullptr;
  for (const Listed& item : listed) {
    const auto [row, col, value] = item.entry;
    if (first_here == nullptr || entries.back().row != row || entries.back().col != col) {
      entries.push_back(item.entry);
      first_here = &item;
      continue;
    }
    if (field == Field::pattern) {
      continue;
    }
    if (item.mirrored != first_here->mirrored) {
      // Adding these up would double a whole matrix that was merely given the wrong banner.
      lines.fail(item.line, fmt::format("this entry is the mirror image of the one on line {}: "
                                        "list only one triangle, or say general in the banner",
                                        first_here->line));
    }
    entries.back().value += value;
    if (!std::isfinite(entries.back().value)) {
      lines.fail(item.line, "the entries at this position add up to more than a double can hold");
    }
  }
  return entries;
}

}  // namespace

SparseMatrix read(std::istream& input, const std::string& name) {
  Lines lines{input, name};
  const Header header = read_header(lines);
  return {header.rows, header.cols, assemble(read_entries(lines, header), lines, header.field)};
}

SparseMatrix read(const std::filesystem::path& path) {
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
    throw ReadError(path.string() + ": this is a folder, not a file");
  }
  std::ifstream file{path, std::ios::binary};
  if (!file) {
    const std::string reason = std::generic_category().message(errno);
    throw ReadError(fmt::format("{}: cannot open it: {}", path.string(), reason));
  }
  return read(file, path.string());
}

}  // namespace matrix_market
