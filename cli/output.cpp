#include "output.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <iostream>

namespace shoal::cli {
namespace {

/// A message quotes what the user typed, which may hold line breaks or terminal commands.
std::string escape_controls(std::string_view text) {
  std::string line;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    line += std::iscntrl(code) != 0 ? fmt::format("\\x{:02x}", code) : std::string{letter};
  }
  return line;
}

}  // namespace

void print_json(const Json& document) {
  std::cout << document.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

void print_table(const std::vector<Column>& columns, const std::vector<Row>& rows) {
  Row headings;
  std::vector<std::size_t> widths;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    headings.push_back(columns[i].heading);
    widths.push_back(columns[i].heading.size());
    for (const Row& row : rows) {
      widths[i] = std::max(widths[i], row[i].size());
    }
  }

  const auto print_row = [&](const Row& row) {
    std::string line;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const std::string padding(widths[i] - row[i].size(), ' ');
      line += (columns[i].align == Align::left ? row[i] + padding : padding + row[i]) + "  ";
    }
    std::cout << line.erase(line.find_last_not_of(' ') + 1) << '\n';
  };
  print_row(headings);
  std::ranges::for_each(rows, print_row);
}

void print_error(std::string_view kind, std::string_view message, bool json) {
  std::cerr << "shoal: " << escape_controls(message) << '\n';
  if (json) {
    print_json({{"error", {{"kind", kind}, {"message", message}}}});
  }
}

}  // namespace shoal::cli
