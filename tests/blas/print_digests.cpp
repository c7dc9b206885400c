// Prints a hash of the result of each of some fixed problems, all big enough to be shared among
// threads. The thread count is read once in a process, so comparing counts takes several.

#include <shoal/shoal.hpp>

#include "validation/lapack_problem.hpp"
#include "validation/problem.hpp"
#include "validation/recipe.hpp"
#include "validation/runner.hpp"
#include "validation/vector_problem.hpp"

#include <array>
#include <exception>
#include <functional>
#include <iostream>
#include <string_view>

namespace shoal::validation {
namespace {

struct Workload {
  Index m;
  Index n;
  Index k;
  Index count;
  bool mixed;
};

constexpr std::array workloads{Workload{4, 4, 4, 3001, false},    Workload{13, 17, 11, 211, false},
                               Workload{30, 30, 30, 150, true},   Workload{150, 140, 130, 3, true},
                               Workload{331, 290, 530, 1, false}, Workload{7, 9, 20000, 1, false},
                               Workload{3, 411, 300, 1, false},   Workload{1003, 1, 700, 1, false},
                               Workload{430, 17, 300, 1, false},  Workload{93, 83, 200, 1, false},
                               Workload{700, 1, 1100, 1, false},  Workload{110, 40, 220, 5, false}};

std::size_t digest(const Bytes& bytes) {
  return std::hash<std::string_view>{}({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

void print_digest(Queue& queue, const Recipe& recipe) {
  const Bytes output = run(queue, generate(recipe)).output;
  std::cout << name(recipe.routine) << ' ' << name(recipe.type) << " seed " << recipe.seed
            << (recipe.sums ? " summed: " : ": ") << digest(output) << '\n';
}

void print_digests(Queue& queue, Routine routine, Type type) {
  for (std::uint64_t seed = 0; const Workload& workload : workloads) {
    Recipe recipe = random_recipe(routine, type, seed++, 0);
    recipe.resize(workload.m, workload.n, workload.k);
    recipe.count = workload.count;
    recipe.mixed = workload.mixed;
    recipe.alpha.draw = Draw::nonzero;
    recipe.sums.reset();
    for (OperandRecipe* operand : recipe.operands()) {
      operand->form = workload.mixed ? Form::range : Form::strided;
    }
    print_digest(queue, recipe);
    if (routine == Routine::gemm) {
      recipe.sums = 1 + workload.count / 100;
      print_digest(queue, recipe);
    }
  }
}

void print_digests(Queue& queue, VectorRoutine routine, Type type) {
  for (std::uint64_t seed = 0; const Shape shape : {Shape{70'001, 1}, Shape{300, 210}}) {
    const Outcome outcome = run(queue, generate(routine, type, seed++, shape, true));
    std::cout << name(routine) << ' ' << name(type) << ": " << digest(outcome.a) << ' '
              << digest(outcome.b) << ' ' << digest(outcome.output) << '\n';
  }
}

// An item that fails holds NaN, whose sign and payload are bits like any other.
void print_digests(Queue& queue, LapackRoutine routine, Type type) {
  for (const LapackRecipe& recipe : {LapackRecipe{routine, type, 1, {13, 13}, 2, 211},
                                     {routine, type, 2, {40, 40}, 6, 90, true},
                                     {routine, type, 3, {110, 110}, 30, 11},
                                     {routine, type, 4, {337, 337}, 70, 1}}) {
    const Outcome outcome = run(queue, generate(recipe));
    std::cout << name(routine) << ' ' << name(type) << ": " << digest(outcome.a) << ' '
              << digest(outcome.b) << ' ' << digest(outcome.output) << '\n';
  }
}

}  // namespace
}  // namespace shoal::validation

int main() try {
  shoal::Queue queue;
  std::cout << "threads " << queue.device().info().threads.value_or(0) << '\n';
  for (const auto type : shoal::validation::all_types) {
    for (const auto routine : shoal::validation::all_routines) {
      shoal::validation::print_digests(queue, routine, type);
    }
    for (const auto routine :
         {shoal::validation::LapackRoutine::potrs, shoal::validation::LapackRoutine::getrs}) {
      shoal::validation::print_digests(queue, routine, type);
    }
    for (const auto routine : shoal::validation::all_vector_routines) {
      shoal::validation::print_digests(queue, routine, type);
    }
  }
} catch (const shoal::Unavailable& error) {
  std::cerr << error.what() << '\n';
  return 77;  // this processor lacks the instruction set
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
