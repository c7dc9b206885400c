#include "validation/device_check.hpp"

#include "validation/lapack_problem.hpp"
#include "validation/problem.hpp"
#include "validation/recipe.hpp"
#include "validation/runner.hpp"
#include "validation/vector_problem.hpp"

#include <cstdint>
#include <exception>

namespace shoal::validation {
namespace {

std::vector<Recipe> sample_recipes(Routine routine, Type type) {
  std::vector<Recipe> recipes;
  std::uint64_t seed = 0;
  for (; seed < 48; ++seed) {
    recipes.push_back(random_recipe(routine, type, seed, seed < 42 ? 18 : 70));
  }
  // A long batch of tiny items, and one item past the sizes where backends start to block.
  recipes.push_back(plain_recipe(routine, type, seed++).resize(4, 3, 5));
  recipes.back().count = 1000;
  recipes.push_back(plain_recipe(routine, type, seed++).resize(211, 67, 530));
  return recipes;
}

Failure check_routine(const Device& device, Routine routine, Type type) {
  Queue queue{device};
  for (const Recipe& recipe : sample_recipes(routine, type)) {
    if (Failure failure = check(queue, generate(recipe), {.from_plan = recipe.seed % 4 == 3})) {
      return failure;
    }
  }
  return std::nullopt;
}

Failure check_routine(const Device& device, VectorRoutine routine, Type type) {
  Queue queue{device};
  for (std::uint64_t seed = 0; seed < 33; ++seed) {
    const Shape most = seed < 32 ? Shape{40, 6} : Shape{9000, 5};
    if (Failure failure = check(queue, generate(routine, type, seed, most, seed == 32),
                                {.from_plan = seed % 4 == 3})) {
      return failure;
    }
  }
  return std::nullopt;
}

Failure check_routine(const Device& device, LapackRoutine routine, Type type) {
  Queue queue{device};
  for (std::uint64_t seed = 0; seed < 17; ++seed) {
    const LapackRecipe recipe = seed < 16 ? random_recipe(routine, type, seed, seed < 14 ? 12 : 36)
                                          : LapackRecipe{routine, type, seed, {101, 101}, 5};
    if (Failure failure = check(queue, generate(recipe), {.from_plan = seed % 4 == 3})) {
      return failure;
    }
  }
  return std::nullopt;
}

template <class Routines>
void add_checks(std::vector<DeviceCheck>& checks, const Routines& routines) {
  for (const auto routine : routines) {
    for (const Type type : all_types) {
      checks.push_back(
          {std::string{name(routine)}, std::string{name(type)},
           [=](const Device& device) { return check_routine(device, routine, type); }});
    }
  }
}

}  // namespace

Failure DeviceCheck::run(const Device& device) const {
  try {
    return body(device);
  } catch (const std::exception& error) {
    return std::string{"it threw \""} + error.what() + '"';
  }
}

std::vector<DeviceCheck> blas_checks() {
  std::vector<DeviceCheck> checks;
  add_checks(checks, all_vector_routines);
  add_checks(checks, all_routines);
  add_checks(checks, all_lapack_routines);
  return checks;
}

std::vector<DeviceCheck> device_checks() {
  std::vector<DeviceCheck> checks;
  for (const auto& group : {memory_checks(), ordering_checks(), blas_checks()}) {
    checks.insert(checks.end(), group.begin(), group.end());
  }
  return checks;
}

}  // namespace shoal::validation
