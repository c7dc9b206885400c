// Prints a hash of the result of each of some fixed problems, all big enough to be shared among
// threads. The thread count is read once in a process, so comparing counts takes several.

#include "routines/digest.hpp"

#include <vector>

namespace shoal::testkit {
namespace {

struct Workload {
  Extent size;
  Index count = 1;
  bool mixed = false;
};

std::vector<Workload> workloads_of(Family family) {
  switch (family) {
    case Family::level1: return {{{70'001, 1, 0}, 2}, {{300, 210, 0}}};
    case Family::level2: return {{4, 3001}, {30, 150, true}, {{700, 1100, 0}}};
    case Family::lapack:
      return {{13, 211}, {{13, 2, 2}, 211}, {40, 90, true}, {{110, 110, 30}, 11}, {{337, 337, 70}}};
    case Family::decompositions: return {{{7, 5, 2}, 211}, {20, 60, true}, {{70, 45, 3}, 3}};
    case Family::level3: break;
  }
  return {{4, 3001},         {{13, 17, 11}, 211}, {30, 150, true},  {{150, 140, 130}, 3, true},
          {{331, 290, 530}}, {{7, 9, 20000}},     {{3, 411, 300}},  {{1003, 1, 700}},
          {{430, 17, 300}},  {{93, 83, 200}},     {{700, 1, 1100}}, {{110, 40, 220}, 5}};
}

void print_digests(Queue& queue, const Routine& routine, Type type) {
  for (std::uint64_t seed = 0; const auto& [size, count, mixed] : workloads_of(routine.family)) {
    Recipe recipe = random_recipe_of(routine, type, seed++, size, count);
    recipe.set(mixed ? Form::range : Form::strided).mixed = mixed;
    recipe.sums.reset();
    print_digest(queue, generate(recipe));
    if (routine.takes.summed) {
      recipe.sums = 1 + count / 100;
      print_digest(queue, generate(recipe));
    }
  }
}

}  // namespace
}  // namespace shoal::testkit

int main() { return shoal::testkit::print_for_each_routine(shoal::testkit::print_digests); }
