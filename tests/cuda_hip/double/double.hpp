#pragma once

#include "gpu/cuda_hip/vendor.hpp"
#include "machine.hpp"

#include <functional>
#include <optional>
#include <string>

// A test double of the runtime and the BLAS of CUDA or of HIP, with two cards. It follows the
// documented rules and ends the process when one is broken. Work runs only when it is waited for,
// and the kernels are the real ones, on the host. It says nothing about a real driver.
//
// Like the plugin it is written with CUDA's names, and compiled once for each.
namespace gpu_double::inline SHOAL_VENDOR {

/// The number in an environment variable, if it is set.
std::optional<int> number_in(const char* variable);

struct Card {
  std::string name = "Double";
  int major = 9;
  int minor = 0;
  int multiprocessors = 4;
  std::string target = "gfx90a:sramecc+:xnack-";  ///< For HIP.
  int wave = shoal::SHOAL_VENDOR::device_type == shoal::DeviceType::hip ? 64 : 32;
  std::size_t bytes = std::size_t{4} << 30U;
  bool concurrent_managed_access = true;  ///< WSL 2 and some Jetsons lack it.
  // What kernels are told. A test may change these two between launches.
  std::optional<int> sub_group = number_in("GPU_DOUBLE_SUB_GROUP");  ///< By default, the wave.
  bool can_fetch = number_in("GPU_DOUBLE_FETCH")
                       .value_or(shoal::SHOAL_VENDOR::device_type == shoal::DeviceType::cuda) != 0;
};

/// A test may change it before the backend is loaded.
Card& card(int index);
/// Whether anything has built a context on a card.
bool has_context(int index);
/// How often a call was made, by its name; one of the runtime's without "cuda" or "hip".
int calls(const std::string& name);
/// The next step that runs fails with this, and so does every later call.
void fail_next(cudaError_t status);
/// The next calls of that name fail with this, and the context is none the worse.
void fail_calls(const std::string& name, cudaError_t status, int times = 1);
/// BLAS takes so many more calls, and answers the next with `status`, having done nothing.
void fail_blas_call(int after, int status);
/// From now on the kernels of a card do nothing, and nothing says so.
void drop_kernels(int index);

/// The functions that the double of the libraries has, once a plugin has loaded it.
extern void* (*find_in_libraries)(shoal::SHOAL_VENDOR::Library library, const char* name);

// These are for the double's other files.

void count(const std::string& name);
void enqueue(cudaStream_t stream, std::function<void()> step, bool is_kernel = true);
int current_card();
void set_current_card(int index);
/// These end the process once the static objects of the runtime, or of the libraries, are gone.
void require_runtime(const char* name);
void require_libraries();
/// Ends the process if the stream was destroyed.
void require_stream(cudaStream_t stream);
/// What a call of BLAS returns. Unless it is 0, the call must do nothing.
int status_of_blas_call();
/// Ends the process unless a kernel could touch it.
void require_on_device(const void* address);

}  // namespace gpu_double::inline SHOAL_VENDOR
