#include "system.hpp"

#include <shoal/device.hpp>

#include <sys/utsname.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <string_view>

extern char** environ;  // NOLINT(readability-redundant-declaration): macOS does not declare it

namespace shoal::cli {
namespace {

// Whole names, where a prefix would also take in variables that may hold secrets.
Json steering_variables() {
  constexpr std::array wanted{"SHOAL_",
                              "CUDA_VISIBLE_DEVICES=",
                              "CUDA_DEVICE_ORDER=",
                              "CUDA_LAUNCH_BLOCKING=",
                              "CUDA_MODULE_LOADING=",
                              "HIP_VISIBLE_DEVICES=",
                              "HIP_LAUNCH_BLOCKING=",
                              "ROCR_VISIBLE_DEVICES=",
                              "HSA_OVERRIDE_GFX_VERSION=",
                              "HSA_XNACK=",
                              "HSA_ENABLE_SDMA=",
                              "ROCBLAS_TENSILE_LIBPATH=",
                              "ONEAPI_DEVICE_SELECTOR=",
                              "ZE_AFFINITY_MASK=",
                              "SYCL_CACHE_PERSISTENT=",
                              "MTL_DEBUG_LAYER=",
                              "MTL_SHADER_VALIDATION="};
  Json variables = Json::object();
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string variable = *entry;
    const auto equals = variable.find('=');
    if (equals != std::string::npos && std::ranges::any_of(wanted, [&](const char* start) {
          return variable.starts_with(start);
        })) {
      variables[variable.substr(0, equals)] = variable.substr(equals + 1);
    }
  }
  return variables;
}

}  // namespace

Json describe_system() {
  utsname system{};
  uname(&system);
#ifdef __clang__
  constexpr const char* compiler = "clang " __clang_version__;
#else
  constexpr const char* compiler = "g++ " __VERSION__;
#endif
  return {{"os", std::string(system.sysname) + ' ' + system.release},
          {"architecture", std::string(system.machine)},
          {"processor", Device::host().description()},
          {"compiler", compiler},
          {"environment", steering_variables()}};
}

}  // namespace shoal::cli
