#include "cuda_hip/handles.hpp"

#include <shoal/error.hpp>

namespace shoal::cuda {

void check_library(Library library, int status, const char* what) {
  if (status == 0) {
    return;
  }
  const std::string text = std::string(what) + " failed with status " + std::to_string(status) +
                           " of " + file_of(library);
  if (status == (library == Library::blas ? int{CUBLAS_STATUS_ALLOC_FAILED} : 2)) {
    throw OutOfMemory(text);
  }
  throw DeviceError(text);
}

// The two libraries name these calls alike.
void* HandleCache::take(Library library, cudaStream_t stream) {
  const auto call = [library]<class... Arguments>(const char* verb, bool versioned,
                                                  Arguments... arguments) {
    const std::string name = library == Library::blas
                                 ? std::string("cublas") + verb + (versioned ? "_v2" : "")
                                 : std::string("cusparse") + verb;
    check_library(library, find_function<int(Arguments...)>(library, name)(arguments...),
                  name.c_str());
  };
  void* handle = nullptr;
  if (const std::lock_guard lock(mutex_); idle_.contains(library)) {
    handle = idle_.extract(library).mapped();
  }
  if (handle == nullptr) {
    call("Create", true, &handle);
  }
  call("SetStream", true, handle, stream);
  call("SetPointerMode", true, handle, int{CUBLAS_POINTER_MODE_HOST});
  if (library == Library::blas) {
    call("SetMathMode", false, handle, int{CUBLAS_DEFAULT_MATH});
    call("SetAtomicsMode", false, handle, int{CUBLAS_ATOMICS_NOT_ALLOWED});
  }
  return handle;
}

void HandleCache::give_back(Library library, void* handle) noexcept {
  if (handle != nullptr) {
    const std::lock_guard lock(mutex_);
    idle_.emplace(library, handle);
  }
}

}  // namespace shoal::cuda
