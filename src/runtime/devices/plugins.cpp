// Loads the backends that are not built into the library.

#include "device/plugin.hpp"
#include "support/format.hpp"
#include "support/host/topology.hpp"
#include "support/text.hpp"

#include <shoal/error.hpp>
#include <shoal/version.hpp>

#include <dlfcn.h>

#include <filesystem>
#include <new>

namespace shoal::backend {
namespace {

std::filesystem::path find_own_folder() {
  Dl_info library{};
  std::error_code ignored;
  return dladdr(reinterpret_cast<void*>(&find_own_folder), &library) != 0
             ? std::filesystem::weakly_canonical(library.dli_fname, ignored).parent_path()
             : std::filesystem::path{};
}

// Found as the library loads: its path may be relative, and the program may change its folder.
const std::filesystem::path& own_folder() {
  static const auto* const folder = new std::filesystem::path(find_own_folder());
  return *folder;
}
[[maybe_unused]] const auto& found_early = own_folder();

// It has a final slash. libstdc++ 12's path::operator/ frees twice if an allocation fails.
std::string plugin_folder() {
  std::string folder = environment("SHOAL_PLUGIN_DIR").value_or(own_folder().string());
  if (!folder.empty() && !folder.starts_with('/')) {
    folder = std::filesystem::current_path().string() + '/' + folder;
  }
  return folder.empty() || folder.ends_with('/') ? folder : folder + '/';
}

const char* how_to_get(DeviceType type) {
  switch (type) {
    case DeviceType::cuda:
      return "build Shoal with the CUDA toolkit's nvcc on the PATH, as ./dev run --gpu does";
    case DeviceType::hip:
      return "build Shoal with ROCm's hipcc on the PATH, as ./dev run --gpu does after ./dev setup "
             "hip";
    case DeviceType::metal: return "on macOS, run ./dev setup metal, and build Shoal again";
    case DeviceType::sycl:
      return "run ./dev setup sycl, and build Shoal again, as ./dev run --gpu does";
    case DeviceType::cpu:
    case DeviceType::reference:
    case DeviceType::sim: break;
  }
  return "it is part of the library";
}

}  // namespace

// A plugin is never unloaded, not even one that fails: a vendor's threads may be running its code.
std::unique_ptr<Backend> load_plugin(DeviceType type) {
  const std::string name = to_string(type);
  const std::string file = plugin_folder() + "libshoal-" + name + ".so";
  if (std::error_code ignored; !std::filesystem::exists(file, ignored)) {
    throw Unavailable(formatted("its plugin, {}, is not there; {}", file, how_to_get(type)));
  }
  // One of hwloc's plugins loads the system's libOpenCL, which would take the place of the one that
  // comes with SYCL and knows its drivers.
  if (type == DeviceType::sycl) {
    topology::unload();
  }
  void* const library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    throw Unavailable(formatted("its plugin, {}, does not load: {}", file, dlerror()));
  }
  const auto* plugin = static_cast<const Plugin*>(dlsym(library, "shoal_plugin"));
  if (plugin == nullptr) {
    throw Unavailable(formatted("{} is no plugin of Shoal's; install Shoal again", file));
  }
  if (std::string_view{plugin->version} != version()) {
    throw Unavailable(formatted(
        "its plugin, {}, is of version {}, but the library of {}; install both from one build",
        file, plugin->version, version()));
  }
  try {
    return plugin->make();
  } catch (const Unavailable&) {
    throw;
  } catch (const std::bad_alloc&) {  // or the device would be passed over for a slower one
    throw;
  } catch (const std::exception& error) {
    throw Unavailable(formatted("its plugin failed to start: {}", error.what()));
  }
}

}  // namespace shoal::backend
