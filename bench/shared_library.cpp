#include "shared_library.hpp"

#include <shoal/error.hpp>

#include <dlfcn.h>

#include <filesystem>

namespace shoal::bench {

SharedLibrary::SharedLibrary(const std::string& path)
    : path_(path), handle_(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) {
    throw Unavailable(std::string{"cannot load "} + dlerror());
  }
}

std::string SharedLibrary::file_of(const std::string& symbol) const {
  Dl_info found{};
  if (dladdr(required_address(symbol), &found) == 0) {
    throw Unavailable("cannot tell which file holds " + symbol);
  }
  return std::filesystem::weakly_canonical(found.dli_fname).string();
}

void* SharedLibrary::address(const std::string& symbol) const {
  return dlsym(handle_, symbol.c_str());
}

void* SharedLibrary::required_address(const std::string& symbol) const {
  void* found = address(symbol);
  if (found == nullptr) {
    throw Unavailable(path_ + " has no function " + symbol);
  }
  return found;
}

}  // namespace shoal::bench
