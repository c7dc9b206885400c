#include "cuda_hip/handles.hpp"

#include <shoal/error.hpp>

namespace shoal::SHOAL_VENDOR {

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
    get_ahead_at_exit();
  }
  reset_handle(library, handle, stream);
  return handle;
}

void HandleCache::give_back(Library library, void* handle) noexcept {
  if (handle != nullptr) {
    const std::lock_guard lock(mutex_);
    idle_.emplace(library, handle);
  }
}

}  // namespace shoal::SHOAL_VENDOR
