#include "peers/shared_library.hpp"

#include <shoal/error.hpp>

#include <dlfcn.h>

#include <filesystem>

namespace shoal::bench {

SharedLibrary::SharedLibrary(const std::string& path, Binding binding)
    : path_(path),
      handle_(dlopen(path.empty() ? nullptr : path.c_str(),
                     RTLD_NOW | RTLD_LOCAL | (binding == Binding::own_first ? RTLD_DEEPBIND : 0))) {
  if (handle_ == nullptr) {
    throw Unavailable(std::string{"cannot load "} + dlerror());
  }
}

bool SharedLibrary::is_loaded(const std::string& file) {
  return dlopen(file.c_str(), RTLD_LAZY | RTLD_NOLOAD) != nullptr;
}

std::string SharedLibrary::file_of(const std::string& symbol) const {
  Dl_info found{};
  if (dladdr(required_address(symbol), &found) == 0) {
    throw Unavailable("cannot tell which file holds " + symbol);
  }
  return std::filesystem::weakly_canonical(found.dli_fname).string();
}

void* SharedLibrary::required_address(const std::string& symbol) const {
  void* found = dlsym(handle_, symbol.c_str());
  if (found == nullptr) {
    throw Unavailable(path_ + " has no function " + symbol);
  }
  return found;
}

}  // namespace shoal::bench
