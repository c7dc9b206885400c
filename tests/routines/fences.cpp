#include "routines/fences.hpp"

#include <unistd.h>

#include <csignal>
#include <deque>
#include <string>

namespace shoal::testkit {
namespace {

/// While it lives, a fault prints the problem, which GoogleTest would never get to do.
class FaultReport {
 public:
  explicit FaultReport(const Problem& problem) {
    text() = "a guard page was touched in " + describe(problem) + '\n';
    struct sigaction action{};
    action.sa_handler = [](int) {
      [[maybe_unused]] const auto written = write(STDERR_FILENO, text().data(), text().size());
    };
    action.sa_flags = static_cast<int>(SA_RESETHAND);  // the access is retried, and then it kills
    sigaction(SIGSEGV, &action, &previous_);
  }
  FaultReport(const FaultReport&) = delete;
  FaultReport& operator=(const FaultReport&) = delete;
  ~FaultReport() { sigaction(SIGSEGV, &previous_, nullptr); }

 private:
  static std::string& text() {
    static std::string report;
    return report;
  }

  struct sigaction previous_{};
};

}  // namespace

testing::AssertionResult agrees_between_fences(EveryRoutine& test, Recipe recipe,
                                               const Fences& fences) {
  if (!test.sampled(recipe.seed)) {
    return testing::AssertionSuccess();
  }
  for (OperandRecipe& operand : recipe.operands) {
    operand.margin = 0;
  }
  const Problem problem = generate(recipe);
  Problem moved = problem;  // with the strides of the fenced copies
  Outcome outcome = untouched(problem);
  std::deque<FencedMemory> memory;
  Addresses addresses;
  for (std::size_t i = 0; i < outcome.images.size(); ++i) {
    const Bytes& image = outcome.images[i];
    if (fences.around_lines && i < recipe.operands.size() && !image.empty()) {
      Operand& operand = moved.operands[i];
      View& view = operand.first;
      Index& ld = view.maker == Maker::row_major ? view.row_stride : view.col_stride;
      const Index lines = operand.levels.front().stride / ld;
      memory.emplace_back(image, ld * size_of(operand.type), fences.edge, fences.min_pitch);
      ld = memory.back().pitch() / size_of(operand.type);
      operand.levels.front().stride = lines * ld;
    } else {
      memory.emplace_back(image, std::ssize(image), fences.edge);
    }
    if (i >= problem.operands.size()) {
      memory.back().protect(PROT_READ);
    } else if (problem.operands[i].role.access == Access::read) {
      memory.back().protect(fences.input_protection);
    }
    addresses.push_back(memory.back().data());
  }

  const FaultReport report{moved};
  submit(test.queue(), moved, addresses);
  test.queue().sync();
  for (std::size_t i = 0; i < problem.operands.size(); ++i) {
    if (problem.operands[i].role.access != Access::read) {
      outcome.images[i] = memory[i].image();
    }
  }
  return passed(verify(problem, std::move(outcome)));
}

}  // namespace shoal::testkit
