// The kernels are a library of their own, which is loaded only once each card is known to have
// some. Were they in the plugin, HIP's first call would end the process on any other machine.

#include "gpu/cuda_hip/kernels.hpp"

#include <shoal/error.hpp>

#include <dlfcn.h>

#include <filesystem>
#include <string>

namespace shoal::cuda_hip {

KernelEntry kernel_entry(gpu::Kernel kernel, math::ElementType type) {
  static auto* const find = [] {
    Dl_info plugin{};
    dladdr(reinterpret_cast<void*>(&kernel_entry), &plugin);
    const auto file =
        std::filesystem::path(plugin.dli_fname).replace_filename("libshoal-hip-kernels.so");
    void* const library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* const symbol = library != nullptr ? dlsym(library, "shoal_plugin_kernel") : nullptr;
    if (symbol == nullptr) {
      throw Unavailable(std::string("HIP's kernels do not load: ") + dlerror());
    }
    return reinterpret_cast<void (*)(gpu::Kernel, math::ElementType, KernelEntry*)>(symbol);
  }();
  KernelEntry entry{};
  find(kernel, type, &entry);
  return entry;
}

}  // namespace shoal::cuda_hip
