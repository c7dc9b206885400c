// A file of its own, so that the test double can take its place.

#include "gpu/cuda_hip/vendor.hpp"

#include <shoal/error.hpp>

#include <dlfcn.h>

namespace shoal::SHOAL_VENDOR {

void* find_symbol(Library library, const char* name) {
  const std::string file = file_of(library);
  void* const handle = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  void* const symbol = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (symbol == nullptr) {
    throw Unavailable(file + " cannot be used (" + dlerror() +
                      "); add the vendor's library folder to LD_LIBRARY_PATH");
  }
  return symbol;
}

}  // namespace shoal::SHOAL_VENDOR
