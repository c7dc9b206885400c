#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

// The part of the double that knows no vendor. It runs kernels under the race detector.
#pragma GCC visibility push(default)
namespace gpu_double {

[[noreturn]] void broken(const std::string& rule);

/// What a launch takes for a function. `code_of` makes it from a kernel's class.
struct KernelCode {
  const char* signature;  ///< Of a function template whose parameter is the class.
  int threads;
  std::size_t shared_bytes;
  std::size_t shared_alignment;
  std::size_t parameter_bytes;
  bool goes_round;
  void (*run)(int thread, void* shared, const void* parameter, std::int64_t block,
              std::int64_t grid);
};

/// What a block offers to a kernel.
struct Abilities {
  int sub_group = 1;  ///< 8, 16, 32 or 64 threads, or 1 without shuffles.
  bool can_fetch = false;
};

/// Runs the blocks of a launch, and ends the process at a fault. A kernel that goes round gets a
/// small grid, so that every large launch does go round.
void run_grid(const KernelCode& code, const void* parameter, unsigned grid, Abilities abilities);

/// Which of its abilities a kernel has asked a block about.
struct Questions {
  bool sub_group = false;
  bool can_fetch = false;
};

/// The kernels that have run since the last call.
std::map<const KernelCode*, Questions> take_record();

}  // namespace gpu_double
#pragma GCC visibility pop
