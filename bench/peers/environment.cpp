#include "peers/environment.hpp"

#include <shoal/error.hpp>

#include <omp.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <thread>

#include "peers/shared_library.hpp"

namespace shoal::bench {
namespace {

struct Variable {
  std::string name;
  std::string value{};  ///< Empty if it must not be set.
};

bool is_held_to_avx2(const DeviceInfo& info) {
  return std::getenv("SHOAL_CPU_ISA") != nullptr && info.kernels == "avx2";
}

// Machines set some of these to make results repeat, which costs a peer its best kernels.
std::vector<Variable> peer_variables(const DeviceInfo& info) {
  const bool held = is_held_to_avx2(info);
  return {{"OMP_NUM_THREADS", std::to_string(info.threads.value_or(1))},
          {"KMP_BLOCKTIME", "infinite"},
          {"OPENBLAS_CORETYPE", held ? "Haswell" : ""},
          {"MKL_ENABLE_INSTRUCTIONS", held ? "AVX2" : ""},
          {"LIBXSMM_TARGET", held ? "hsw" : ""},
          {"OMP_WAIT_POLICY"},
          {"OPENBLAS_L2_SIZE"},
          {"OPENBLAS_NUM_THREADS"},
          {"MKL_CBWR"},
          {"MKL_INTERFACE_LAYER"},
          {"MKL_THREADING_LAYER"}};
}

void wake_threads() {
#pragma omp parallel
  {
#pragma omp barrier
  }
}

}  // namespace

void enter_peer_environment(const DeviceInfo& info, char** argv) {
  bool changed = false;
  for (const auto& [name, value] : peer_variables(info)) {
    const char* found = std::getenv(name.c_str());
    changed = changed || value != (found != nullptr ? found : "");
    if (value.empty()) {
      unsetenv(name.c_str());
    } else {
      setenv(name.c_str(), value.c_str(), 1);
    }
  }
  if (changed) {
    // By its own path, so that profilers still show its name.
    execv(std::filesystem::read_symlink("/proc/self/exe").c_str(), argv);
    throw Error(std::string{"cannot start again with the peers' settings: "} +
                std::strerror(errno));
  }
}

std::vector<std::string> environment_facts(const DeviceInfo& info) {
  std::string settings = is_held_to_avx2(info) ? "every peer is held to AVX2:" : "";
  for (const auto& [name, value] : peer_variables(info)) {
    if (!value.empty()) {
      settings.append(settings.empty() ? "" : " ").append(name).append("=").append(value);
    }
  }
  return {SharedLibrary::program().file_of("GOMP_parallel"), settings};
}

void park_threads() {
  // At exit the runtime waits for its threads, and does not wake those that are parked.
  [[maybe_unused]] static const int registered = std::atexit(wake_threads);
  omp_pause_resource_all(omp_pause_soft);
  // Shoal's workers spin for 50 microseconds.
  std::this_thread::sleep_for(std::chrono::microseconds{300});
}

}  // namespace shoal::bench
