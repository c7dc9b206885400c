// No byte outside a view is touched. A NaN shows a stray read only if the value is used, and a
// sentinel shows a stray write only if it changes something; a guard page shows them all.

#include "blas/fenced_memory.hpp"
#include "blas/fixture.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <string>
#include <system_error>

namespace shoal::validation {
namespace {

using Edge = FencedMemory::Edge;
constexpr std::array both_edges{Edge::first_byte, Edge::last_byte};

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

struct Fences {
  Edge edge = Edge::last_byte;
  /// Around every column, or row, of a packed strided batch, instead of around the whole operand.
  bool around_lines = false;
  Index min_pitch = 0;
  int input_protection = PROT_READ;
};

FencedMemory fence(const Bytes& image, const Fences& fences) {
  return {image, std::ssize(image), fences.edge};
}

/// Also changes `operand`'s strides to those of the fenced copy.
class FencedOperand : public FencedMemory {
 public:
  FencedOperand(Operand& operand, const Fences& fences)
      : FencedMemory(operand.memory,
                     fences.around_lines ? leading_dimension(operand.first) * size_of(operand.type)
                                         : std::ssize(operand.memory),
                     fences.edge, fences.min_pitch) {
    if (fences.around_lines && !operand.memory.empty()) {
      Index& ld = leading_dimension(operand.first);
      const Index lines = operand.levels.front().stride / ld;
      ld = pitch() / size_of(operand.type);
      operand.levels.front().stride = lines * ld;
    }
  }

 private:
  static Index& leading_dimension(View& view) {
    return view.maker == Maker::row_major ? view.row_stride : view.col_stride;
  }
};

testing::AssertionResult agrees_between_fences(Queue& queue, Recipe recipe, const Fences& fences) {
  if (!sampled()) {
    return testing::AssertionSuccess();
  }
  for (OperandRecipe* operand : recipe.operands()) {
    operand->margin = 0;
  }
  const Problem problem = generate(recipe);
  Problem moved = problem;
  Outcome outcome = untouched(problem);
  const FencedMemory alpha = fence(outcome.alpha, fences);
  const FencedMemory beta = fence(outcome.beta, fences);
  const FencedOperand a{moved.a, fences};
  const FencedOperand b{moved.b, fences};
  const FencedOperand output{moved.output, fences};
  alpha.protect(PROT_READ);
  beta.protect(PROT_READ);
  a.protect(fences.input_protection);
  b.protect(fences.input_protection);

  const FaultReport report{moved};
  submit(queue, moved, {alpha.data(), beta.data(), a.data(), b.data(), output.data()});
  queue.sync();
  outcome.output = output.image();
  return passed(verify(problem, outcome));
}

bool takes_host_pointers(const Queue& queue) {
  const DeviceType type = queue.device().id().type;
  return type == DeviceType::cpu || type == DeviceType::reference;
}

#define REQUIRE_HOST_POINTERS()                              \
  if (!takes_host_pointers(queue())) {                       \
    GTEST_SKIP() << "guard pages need a device on the host"; \
  }

TEST_P(EveryRoutine, StaysBetweenGuardPagesOnRandomCalls) {
  REQUIRE_HOST_POINTERS();
  for (int round = 0; round < 40; ++round) {
    for (const Edge edge : both_edges) {
      ASSERT_TRUE(agrees_between_fences(queue(), random(20), {edge}));
    }
  }
}

TEST_P(EveryRoutine, StaysBetweenGuardPagesAtEverySize) {
  REQUIRE_HOST_POINTERS();
  for (Index size = 1; size <= 70; ++size) {
    for (const Edge edge : both_edges) {
      const Index other = 1 + size % 6;
      Recipe recipe = edge == Edge::last_byte ? random_of_size(size, size, other, 1)
                                              : random_of_size(size, other, size, 1);
      for (OperandRecipe* operand : recipe.operands()) {
        operand->layout =
            operand->layout == Layout::row_major ? operand->layout : Layout::col_major;
      }
      ASSERT_TRUE(agrees_between_fences(queue(), recipe, {edge}));
    }
  }
}

TEST_P(EveryRoutine, StaysBetweenGuardPagesWhenCacheBlocked) {
  REQUIRE_HOST_POINTERS();
  for (const Edge edge : both_edges) {
    Recipe recipe = random_of_size(259, 37, 261, 1);
    recipe.side = {Side::left};
    ASSERT_TRUE(agrees_between_fences(queue(), recipe, {edge}));
  }
}

TEST_P(EveryRoutine, TouchesNothingBetweenColumnsOrRows) {
  REQUIRE_HOST_POINTERS();
  for (const Index size : {1, 3, 7, 13}) {
    for (Recipe recipe : with_every_option(plain(size, size + 2, 5, 2))) {
      Random draws{recipe.seed + static_cast<std::uint64_t>(recipe.uplo.value)};
      for (OperandRecipe* operand : recipe.operands()) {
        operand->layout = draws.pick({Layout::col_major, Layout::row_major});
      }
      ASSERT_TRUE(agrees_between_fences(queue(), recipe,
                                        {.edge = draws.pick(both_edges), .around_lines = true}));
    }
  }
}

TEST_P(EveryRoutine, FollowsStridesPast32Bits) {
  REQUIRE_HOST_POINTERS();
  for (const Layout layout : {Layout::col_major, Layout::row_major}) {
    Recipe recipe = plain(3, 4, 2, 2);
    for (OperandRecipe* operand : recipe.operands()) {
      operand->layout = layout;
    }
    try {
      ASSERT_TRUE(agrees_between_fences(
          queue(), recipe, {.around_lines = true, .min_pitch = size_of(type()) << 32}));
    } catch (const std::system_error& error) {
      GTEST_SKIP() << "this process cannot reserve terabytes of addresses: " << error.what();
    }
  }
}

TEST_P(EveryRoutine, NeverTouchesItsInputsWhenAlphaIsZero) {
  REQUIRE_HOST_POINTERS();
  for (const ScalarForm form : all_scalar_forms) {
    for (const Index size : {3, 17, 210}) {
      Recipe recipe = random_of_size(size, 19, size, size < 100 ? 3 : 1);
      recipe.alpha = {form, Draw::zero};
      recipe.nulls = false;
      ASSERT_TRUE(agrees_between_fences(queue(), recipe, {.input_protection = PROT_NONE}));
    }
  }
}

TEST(FencedMemoryDeathTest, FaultsOneBytePastEitherEdge) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const Bytes image(20);
  const FencedMemory before{image, 10, Edge::first_byte};
  const FencedMemory behind{image, 10, Edge::last_byte};
  const auto touch = [](volatile std::byte* address) { *address = std::byte{1}; };
  touch(before.data());
  touch(behind.data() + 9);
  EXPECT_DEATH(touch(before.data() - 1), "");
  EXPECT_DEATH(touch(behind.data() + 10), "");
}

}  // namespace
}  // namespace shoal::validation
