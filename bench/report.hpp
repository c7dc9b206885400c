// Prints a comparison as it is measured, as plain text or as Markdown.
#pragma once

#include <shoal/device.hpp>

#include <span>
#include <string>
#include <vector>

#include "comparison.hpp"

namespace shoal::bench {

class Report {
 public:
  explicit Report(bool markdown) : markdown_(markdown) {}

  /// Prints what is compared, on what and how, and the head of the table.
  void begin(const Device& device, const Peers& peers, const measure::Method& method,
             Index working_set);
  void add(const Comparison& comparison) const;
  void end(std::span<const Mean> means);

 private:
  struct Column {
    std::string heading;
    int width = 0;
  };

  void print_fact(const std::string& subject, std::span<const std::string> lines) const;
  void start_table(std::vector<Column> columns);
  void print_row(std::span<const std::string> fields) const;

  bool markdown_;
  std::vector<Column> columns_;
};

}  // namespace shoal::bench
