// Prints a hash of the results of many small level-3 calls, for comparing machine code with the
// compiled kernels, and a plan with a call.

#include "blas/compact_recipe.hpp"
#include "routines/digest.hpp"

#include <cstdlib>

namespace shoal::testkit {
namespace {

// Sums that cancel or vanish show the order of operations in the signs of their zeros.
void scatter_zeros(Problem& problem, Random& random) {
  for (Operand& operand : problem.operands) {
    for (const View& view : operand.items) {
      for (Index col = 0; col < view.cols && operand.role.structure == Structure::general; ++col) {
        for (Index row = 0; row < view.rows; ++row) {
          if (!random.one_in(4)) {
            operand.set(view, row, col,
                        {random.one_in(2) ? 0.0 : -0.0, random.one_in(2) ? 0.0 : -0.0});
          }
        }
      }
    }
  }
}

void print_digests(Queue& queue, const Routine& routine, Type type) {
  if (routine.family != Family::level3 && routine.family != Family::level2) {
    return;
  }
  const bool from_plan = queue.device().info().threads == 5;
  const char* const more = std::getenv("SHOAL_TEST_SEEDS");
  for (std::uint64_t seed = 0; seed < (more != nullptr ? std::stoul(more) : 120); ++seed) {
    Random random{seed + seed_of(routine.name)};
    const auto draw = [&] { return random.between(1, random.pick({4, 9, 9, 20, 20, 40, 96})); };
    const Extent size{draw(), draw(), draw()};
    Problem problem = generate(compact_recipe(routine, type, seed, size, 3, seed % 3 == 0));
    if (seed % 4 == 0 && !problem.recipe.nulls) {
      scatter_zeros(problem, random);
    }
    print_digest(queue, problem, {.from_plan = from_plan});
  }
}

}  // namespace
}  // namespace shoal::testkit

int main() { return shoal::testkit::print_for_each_routine(shoal::testkit::print_digests); }
