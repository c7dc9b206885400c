#pragma once

#include <shoal/shoal.hpp>

#include "testkit/runner.hpp"

#include <exception>
#include <functional>
#include <iostream>
#include <string_view>

// What the programs share whose output thread_counts.cmake compares.
namespace shoal::testkit {

/// Prints a hash of the results. An item that fails holds NaN, whose sign and payload are bits like
/// any other.
inline void print_digest(Queue& queue, const Problem& problem, RunOptions options = {}) {
  const Recipe& recipe = problem.recipe;
  Outcome outcome = run(queue, problem, options);
  std::cout << recipe.routine->name << ' ' << name(recipe.type) << " seed " << recipe.seed
            << (recipe.sums ? " summed:" : ":");
  for (const Operand& operand : problem.operands) {
    if (operand.role.access != Access::read) {
      const Bytes& bytes = outcome.of(problem, operand.role.name);
      const std::string_view text{reinterpret_cast<const char*>(bytes.data()), bytes.size()};
      std::cout << ' ' << std::hash<std::string_view>{}(text);
    }
  }
  std::cout << '\n';
}

/// Calls `print` for each routine and type, and returns the program's exit status.
inline int print_for_each_routine(void (*print)(Queue&, const Routine&, Type)) try {
  Queue queue;
  std::cout << "threads " << queue.device().info().threads.value_or(0) << '\n';
  for (const Routine& routine : all_routines()) {
    for (const Type type : routine.types) {
      print(queue, routine, type);
    }
  }
  return 0;
} catch (const Unavailable& error) {
  std::cerr << error.what() << '\n';
  return 77;  // this processor lacks the instruction set
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

}  // namespace shoal::testkit
