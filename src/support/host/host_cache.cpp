#include "support/host/host_cache.hpp"

#include <atomic>

namespace shoal::host_cache {
namespace {

constinit std::atomic<Trimmer> installed_trimmer{nullptr};

}  // namespace

void set_trimmer(Trimmer trimmer) noexcept { installed_trimmer.store(trimmer); }

bool trim(Reach reach) noexcept {
  const Trimmer trimmer = installed_trimmer.load();
  return trimmer != nullptr && trimmer(reach);
}

}  // namespace shoal::host_cache
