// The document is flat enough to spare the build a JSON library.
#include "json.hpp"

#include <iomanip>

namespace shoal::bench {
namespace {

template <class Range, class Write>
void write_each(std::ostream& out, const Range& range, const char* separator, Write write) {
  const char* before = "";
  for (const auto& element : range) {
    out << before;
    write(element);
    before = separator;
  }
}

void write_rate(std::ostream& out, const measure::Cell& cell, const measure::Timing& timing) {
  out << R"("seconds": )" << timing.median << R"(, "gflops": )" << cell.gflops(timing)
      << R"(, "spread": )" << timing.spread();
}

void write_cell(std::ostream& out, const Comparison& comparison) {
  const measure::Cell& cell = comparison.cell;
  out << R"({"routine": )" << std::quoted(name(cell.operation)) << R"(, "size": )"
      << std::quoted(cell.size_label()) << R"(, "form": )" << std::quoted(name(cell.shape.form))
      << R"(, "count": )" << cell.count << R"(, "working_set_bytes": )" << cell.working_set << ", ";
  write_rate(out, cell, comparison.shoal);
  out << R"(, "limit_gflops": )" << cell.limit_gflops() << R"(, "limit_set_by": )"
      << std::quoted(cell.bound()) << R"(, "busy": )" << (cell.busy ? "true" : "false")
      << R"(, "peers": {)";
  write_each(out, comparison.peers, ", ", [&](const PeerResult& result) {
    out << std::quoted(result.peer) << R"(: {"way": )" << std::quoted(result.way) << ", ";
    write_rate(out, cell, result.timing);
    out << '}';
  });
  out << "}}";
}

}  // namespace

void write_json(std::ostream& out, std::span<const Fact> facts,
                std::span<const Comparison> comparisons) {
  out << "{\"facts\": {\n";
  write_each(out, facts, ",\n", [&](const Fact& fact) {
    out << std::quoted(fact.subject) << ": [";
    write_each(out, fact.lines, ", ", [&](const std::string& line) { out << std::quoted(line); });
    out << ']';
  });
  out << "},\n\"cells\": [\n";
  write_each(out, comparisons, ",\n", [&](const Comparison& cell) { write_cell(out, cell); });
  out << "]}\n";
}

}  // namespace shoal::bench
