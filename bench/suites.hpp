// What is to be measured: cells that a command line describes, or a named suite of them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "measure/timing.hpp"
#include "measure/workload.hpp"

namespace shoal::bench {

struct Entry {
  measure::Operation operation;
  measure::BatchShape shape;
  std::vector<std::string> peers;  ///< Their keys.
  std::string group{};             ///< What sets its mean apart from the others of its operation.
};

/// Cells that are timed in the same rounds, so that they can be compared with each other.
struct Heat {
  std::vector<Entry> entries;
  measure::Method method;
};

/// Every operation at every size, with the forms that it has of these in one heat.
struct Grid {
  std::vector<measure::Operation> operations;
  std::vector<measure::Extent> sizes;
  std::vector<measure::Form> forms{{}};
  measure::BatchShape shape{};  ///< All but its size and form.
  std::vector<std::string> peers{};
  measure::Method method{};
  std::string group{};
};

std::vector<Heat> heats_of(const Grid& grid);

/// The names of the suites, with commas between them.
std::string suite_names();

/// The heats behind one part of the report. Throws `InvalidArgument` for an unknown name.
std::vector<Heat> suite(std::string_view name, int threads);

}  // namespace shoal::bench
