// A yardstick for batches that come from memory: it computes nothing, but reads each cache line
// that holds an element in use, in the very same buffers, and writes those that hold a result.

#include <algorithm>
#include <array>
#include <cstdint>

#include "peers/parallel.hpp"
#include "peers/peer.hpp"

namespace shoal::bench {
namespace {

constexpr Index line_bytes = 64;

/// The cache lines of one operand.
struct UsedLines {
  unsigned char* first = nullptr;
  std::vector<bool> used;
};

UsedLines used_lines(measure::Operands& operands, const testkit::Operand& operand) {
  const testkit::Problem& problem = operands.workload().problem;
  std::byte* const start = operands.address(operand.role.name);
  const auto lead = static_cast<Index>(reinterpret_cast<std::uintptr_t>(start) % line_bytes);
  const Index origin = operand.locate(operand.items.front(), 0, 0) - lead;
  UsedLines lines{reinterpret_cast<unsigned char*>(start - lead),
                  std::vector<bool>((operand.memory.size() + lead) / line_bytes + 1)};
  const testkit::Part part{operand.role.structure, problem.uplo[0]};
  for (const testkit::View& view : operand.items) {
    for (Index col = 0; col < view.cols; ++col) {
      for (Index row = 0; row < view.rows; ++row) {
        if (part.contains(row, col)) {
          lines.used[(operand.locate(view, row, col) - origin) / line_bytes] = true;
        }
      }
    }
  }
  return lines;
}

class Stream final : public Peer {
 public:
  explicit Stream(int threads) : threads_(threads) {}

  [[nodiscard]] std::string name() const override { return "stream"; }
  [[nodiscard]] std::vector<std::string> facts() const override {
    return {"a loop that only touches the cache lines in use"};
  }

  [[nodiscard]] Ways ways(measure::Operands& operands) const override {
    const testkit::Problem& problem = operands.workload().problem;
    // The result comes first. Bit i of a step says whether that line of operand i is in use.
    std::array<unsigned char*, 3> firsts{};
    auto steps = std::make_shared<std::vector<std::uint8_t>>();
    for (std::size_t i = 0; i < problem.operands.size(); ++i) {
      const UsedLines lines = used_lines(operands, problem.operands.rbegin()[Index(i)]);
      firsts[i] = lines.first;
      steps->resize(std::max(steps->size(), lines.used.size()));
      for (std::size_t line = 0; line < lines.used.size(); ++line) {
        (*steps)[line] |= static_cast<std::uint8_t>(lines.used[line] ? 1U << i : 0U);
      }
    }
    const Stretch touch = [firsts, steps](Index begin, Index end) {
      alignas(line_bytes) unsigned char unused = 0;
      const std::uint8_t* const bits = steps->data();
      for (Index line = begin; line < end; ++line) {
        // A branch here would be mispredicted all along a triangle.
        const auto place = [&, step = bits[line] ](unsigned i) -> volatile unsigned char* {
          const auto spare = reinterpret_cast<std::uintptr_t>(&unused);
          const auto own = reinterpret_cast<std::uintptr_t>(firsts[i]) + line * line_bytes;
          // NOLINTNEXTLINE(performance-no-int-to-ptr)
          return reinterpret_cast<unsigned char*>(spare + (own - spare) * (step >> i & 1U));
        };
        volatile unsigned char* const result = place(0);
        *result = static_cast<unsigned char>(*result + (*place(1) & *place(2) & 0));
      }
    };
    Ways ways = parallel_loops("loop", {std::ssize(*steps), false, [](Index) { return 1.0; }},
                               threads_, touch);
    ways.front().comparable = false;
    return ways;
  }

 private:
  int threads_;
};

}  // namespace

std::unique_ptr<Peer> load_stream(int threads) { return std::make_unique<Stream>(threads); }

}  // namespace shoal::bench
