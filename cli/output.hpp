// What all subcommands print alike: JSON, tables and errors.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace shoal::cli {

using Json = nlohmann::ordered_json;

/// Prints one document. Bytes that are not UTF-8, which can come from the user, become U+FFFD.
void print_json(const Json& document);

enum class Align { left, right };

struct Column {
  std::string heading;
  Align align = Align::left;
};

using Row = std::vector<std::string>;

/// Prints the headings and the rows, each column as wide as its widest entry.
void print_table(const std::vector<Column>& columns, const std::vector<Row>& rows);

/// Prints the message as one line on stderr and, if `json`, as a document on stdout too.
void print_error(std::string_view kind, std::string_view message, bool json);

}  // namespace shoal::cli
