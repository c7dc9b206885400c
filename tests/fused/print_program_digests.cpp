// Prints a hash of the results of each of some random programs, for thread_counts.cmake.

#include <shoal/shoal.hpp>

#include "fused/programs.hpp"
#include "testkit/runner.hpp"

#include <exception>
#include <iostream>
#include <string_view>

int main() try {
  using namespace shoal::testkit;  // NOLINT(*-using-namespace)
  shoal::Queue queue;
  std::cout << "threads " << queue.device().info().threads.value_or(0) << '\n';
  for (const Routine& routine : random_programs()) {
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
      Random sizes(seed);
      const Extent size{sizes.between(1, 9), sizes.between(1, 9), sizes.between(1, 9)};
      const Recipe recipe = random_recipe_of(routine, blas_types.at(seed % 4), seed, size, 333);
      std::cout << routine.name << " seed " << seed << ':';
      for (const Bytes& bytes : run(queue, generate(recipe)).images) {
        const std::string_view text{reinterpret_cast<const char*>(bytes.data()), bytes.size()};
        std::cout << ' ' << std::hash<std::string_view>{}(text);
      }
      std::cout << '\n';
    }
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
