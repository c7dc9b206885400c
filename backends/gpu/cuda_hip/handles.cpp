#include "gpu/cuda_hip/handles.hpp"

#include <shoal/error.hpp>

#include <atomic>

namespace shoal::SHOAL_VENDOR {

void* find_guarded(Library library, const std::string& name) {
  const bool computes = library != Library::driver && library != Library::ranges;
  if (!(computes ? libraries_are_up() : runtime_is_up())) {
    throw DeviceError(file_of(library) + " has shut down, since the process is ending");
  }
  void* const symbol = find_symbol(library, name.c_str());
  static constinit std::atomic<unsigned> loaded{0};
  const unsigned bit = 1U << static_cast<unsigned>(library);
  if (computes && (loaded.fetch_or(bit) & bit) == 0) {
    get_ahead_of_libraries();
  }
  return symbol;
}

void check_library(Library library, int status, const char* what) {
  if (status == 0) {
    return;
  }
  const std::string text = std::string(what) + " failed with status " + std::to_string(status) +
                           " of " + file_of(library);
  if (status == out_of_memory_status(library)) {
    throw OutOfMemory(text);
  }
  throw DeviceError(text);
}

void* HandleCache::take(Library library, cudaStream_t stream) {
  void* handle = nullptr;
  if (const std::lock_guard lock(mutex_); idle_.contains(library)) {
    handle = idle_.extract(library).mapped();
  }
  if (handle == nullptr) {
    handle = make_handle(library);
    get_ahead_of_libraries();
  }
  set_stream(library, handle, stream);
  reset_modes(library, handle);
  return handle;
}

// rocBLAS asks a handle's old stream a question when it gets a new one, so an idle handle must not
// keep a stream that is about to be destroyed.
void HandleCache::give_back(Library library, void* handle) noexcept {
  try {
    set_stream(library, handle, nullptr);
    const std::lock_guard lock(mutex_);
    idle_.emplace(library, handle);
  } catch (...) {
    // The handle is dropped, and the next stream makes a new one.
  }
}

}  // namespace shoal::SHOAL_VENDOR
