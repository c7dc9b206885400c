#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <string>

// A test double of CUDA's runtime and of cuBLAS, with two cards. It follows the documented rules
// and ends the process when one is broken. Work runs only when it is waited for, and the kernels
// are the real ones, on the host. It says nothing about a real driver.
namespace cuda_double {

struct Card {
  std::string name = "Double";
  int major = 9;
  int minor = 0;
  int multiprocessors = 4;
  std::size_t bytes = std::size_t{4} << 30U;
};

/// A test may change it before the device is opened.
Card& card(int index);
/// Whether anything has built a context on a card.
bool has_context(int index);
/// How often a call was made, by its name.
int calls(const std::string& name);
/// The next step that runs fails with this, and so does every later call.
void fail_next(cudaError_t status);

// These are for the double's other files.

[[noreturn]] void broken(const std::string& rule);
void count(const char* name);
void enqueue(cudaStream_t stream, std::function<void()> step);
int current_card();
void set_current_card(int index);
/// Ends the process unless a kernel could touch it.
void require_on_device(const void* address);

/// What `cudaLaunchKernel` takes for a function: it returns the launch, with a copy of the
/// parameter.
using Kernel = std::function<void()>(const void* parameter, unsigned grid);

}  // namespace cuda_double
