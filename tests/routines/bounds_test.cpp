// No byte outside a view is touched. A NaN shows a stray read only if the value is used, and a
// sentinel shows a stray write only if it changes something; a guard page shows them all.

#include "routines/fenced_memory.hpp"
#include "routines/fixture.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <deque>
#include <string>
#include <system_error>

namespace shoal::testkit {
namespace {

using Edge = FencedMemory::Edge;
constexpr std::array both_edges{Edge::first_byte, Edge::last_byte};

struct Fences {
  Edge edge = Edge::last_byte;
  /// Around every column, or row, of a packed strided batch, instead of around the whole operand.
  bool around_lines = false;
  Index min_pitch = 0;
  int input_protection = PROT_READ;
};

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

#define REQUIRE_HOST_POINTERS()                               \
  if (const DeviceType on = queue().device().id().type;       \
      on != DeviceType::cpu && on != DeviceType::reference) { \
    GTEST_SKIP() << "guard pages need a device on the host";  \
  }

TEST_P(EveryRoutine, StaysBetweenGuardPagesOnRandomCalls) {
  REQUIRE_HOST_POINTERS();
  for (int round = 0; round < (routine().family == Family::level3 ? 40 : 10); ++round) {
    for (const Edge edge : both_edges) {
      ASSERT_TRUE(agrees_between_fences(*this, random(20), {edge}));
    }
  }
}

TEST_P(EveryRoutine, StaysBetweenGuardPagesAtEverySize) {
  REQUIRE_HOST_POINTERS();
  for (Index size = 1; size <= (routine().family == Family::level3 ? 70 : 17); ++size) {
    for (const Edge edge : both_edges) {
      const Index other = 1 + size % 6;
      Recipe recipe = edge == Edge::last_byte ? random_of_size({size, size, other}, 1)
                                              : random_of_size({size, other, size}, 1);
      for (OperandRecipe& operand : recipe.operands) {
        operand.layout = operand.layout == Layout::row_major ? operand.layout : Layout::col_major;
      }
      ASSERT_TRUE(agrees_between_fences(*this, recipe, {edge}));
    }
  }
}

TEST_P(EveryRoutine, TouchesNothingBetweenColumnsOrRows) {
  REQUIRE_HOST_POINTERS();
  for (const Index size : {1, 3, 7, 13}) {
    for (Recipe recipe : with_every_option(plain({size, size + 2, 5}, 2))) {
      Random draws{recipe.seed};
      for (OperandRecipe& operand : recipe.operands) {
        operand.layout = draws.pick({Layout::col_major, Layout::row_major});
      }
      ASSERT_TRUE(agrees_between_fences(*this, recipe,
                                        {.edge = draws.pick(both_edges), .around_lines = true}));
    }
  }
}

TEST_P(EveryRoutine, FollowsStridesPast32Bits) {
  REQUIRE_HOST_POINTERS();
  for (const Layout layout : {Layout::col_major, Layout::row_major}) {
    const Recipe recipe = plain({3, 4, 2}, 2).set(layout);
    try {
      ASSERT_TRUE(agrees_between_fences(
          *this, recipe, {.around_lines = true, .min_pitch = size_of(type()) << 32}));
    } catch (const std::system_error& error) {
      GTEST_SKIP() << "this process cannot reserve terabytes of addresses: " << error.what();
    }
  }
}

// The CPU's machine code takes strides of nearly 2^20, and has its offsets in 32 bits.
TEST_P(EveryRoutine, FollowsTheLongestStridesOfMachineCode) {
  if (routine().family != Family::level3 || size_of(real_type(type())) < 8 ||
      queue().device().id().type != DeviceType::cpu) {
    GTEST_SKIP() << "it concerns the widest types of level 3 on the CPU";
  }
  for (const Layout layout : {Layout::col_major, Layout::row_major}) {
    const Recipe recipe = plain(96).set(layout);
    ASSERT_TRUE(agrees_between_fences(
        *this, recipe, {.around_lines = true, .min_pitch = size_of(type()) * 1'000'000}));
  }
}

TEST_P(EveryRoutine, StaysBetweenGuardPagesWhenCacheBlocked) {
  REQUIRE_HOST_POINTERS();
  const Index order = is_of_lapack() ? 101 : 259;
  for (const Edge edge : both_edges) {
    Recipe recipe = random_of_size({order, 37, order + 2}, 1);
    recipe.side = {Side::left};
    ASSERT_TRUE(agrees_between_fences(*this, recipe, {edge}));
  }
}

TEST_P(EveryRoutine, NeverTouchesItsInputsWhenAlphaIsZero) {
  REQUIRE_HOST_POINTERS();
  if (routine().matrices.front().scale != Scale::alpha) {
    GTEST_SKIP() << "it has no alpha that excuses an input";
  }
  for (const ScalarForm form : all_scalar_forms) {
    for (const Index size : {3, 17, 210}) {
      Recipe recipe = random_of_size({size, 19, size}, size < 100 ? 3 : 1);
      recipe.alpha = {form, Draw::zero};
      recipe.nulls = false;
      ASSERT_TRUE(agrees_between_fences(*this, recipe, {.input_protection = PROT_NONE}));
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
}  // namespace shoal::testkit
