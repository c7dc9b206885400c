// A Python wheel may bring a HIP runtime of its own. Each runtime takes a stream for the address of
// an object of its own, and crashes on one that the other made.

#include "gpu/cuda_hip/vendor.hpp"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <string_view>
#include <vector>

namespace shoal::hip {
namespace {

std::string file_holding(const void* address) {
  Dl_info found{};
  return address != nullptr && dladdr(address, &found) != 0 ? found.dli_fname : "";
}

// If the program has a runtime in its global scope, the plugin's calls go there, and the one that
// the plugin was linked with is loaded but idle.
std::string linked_runtime() {
  void* const plugin = dlopen(file_holding(reinterpret_cast<void*>(&linked_runtime)).c_str(),
                              RTLD_NOW | RTLD_NOLOAD);
  if (plugin == nullptr) {
    return "";
  }
  std::string file = file_holding(dlsym(plugin, "hipGetDeviceCount"));
  dlclose(plugin);
  return file;
}

// A library is never listed twice, so two paths are two copies.
std::vector<std::string> loaded_runtimes() {
  std::vector<std::string> files;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* list) {
        const std::string_view path = library->dlpi_name;
        if (path.substr(path.rfind('/') + 1).starts_with("libamdhip64")) {
          static_cast<std::vector<std::string>*>(list)->emplace_back(path);
        }
        return 0;
      },
      &files);
  return files;
}

}  // namespace

std::optional<std::string> second_runtime() {
  static const auto* const own =
      new std::array{file_holding(reinterpret_cast<void*>(&hipGetDeviceCount)), linked_runtime()};
  for (const std::string& file : loaded_runtimes()) {
    if (file != own->front() && file != own->back()) {
      return "the process has two HIP runtimes, " + file + " and Shoal's " + own->front() +
             ", and neither knows the other's streams or memory; make them one, by putting the "
             "first in LD_PRELOAD or by building Shoal against it";
    }
  }
  return std::nullopt;
}

}  // namespace shoal::hip
