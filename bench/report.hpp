// Prints a comparison as it is measured, as plain text or as Markdown.
#pragma once

#include <shoal/device.hpp>

#include <span>
#include <string>
#include <vector>

#include "comparison.hpp"

namespace shoal::bench {

struct Fact {
  std::string subject;
  std::vector<std::string> lines;
};

/// The machine, and what each contender really is.
std::vector<Fact> gather_facts(const Device& device, const Peers& peers, int calls_per_sync);

class Report {
 public:
  explicit Report(bool markdown) : markdown_(markdown) {}

  /// Prints what is compared, on what and how, and the head of the table.
  void begin(std::span<const Fact> facts, const Peers& peers, std::span<const Heat> heats);
  void add(const Comparison& comparison) const;
  void end(std::span<const Comparison> comparisons);

 private:
  struct Column {
    std::string heading;
    int width = 0;
  };

  void print_fact(const Fact& fact) const;
  void start_table(std::vector<Column> columns);
  void print_row(std::span<const std::string> fields) const;

  bool markdown_;
  std::vector<std::string> peers_;
  std::vector<Column> columns_;
};

}  // namespace shoal::bench
