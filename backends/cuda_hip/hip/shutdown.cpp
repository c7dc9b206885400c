#include "cuda_hip/hip/shutdown.hpp"

#include "cuda_hip/vendor.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <set>
#include <tuple>

namespace shoal::hip {
namespace {

constinit std::atomic<bool> has_shut_down{false};

struct UsedCards {
  std::mutex mutex;
  std::set<int> indices;
  const pid_t process = getpid();
};

UsedCards& used_cards() {
  static auto* const all = new UsedCards;
  return *all;
}

void wait_for_cards() {
  if (!has_shut_down.exchange(true) && getpid() == used_cards().process) {
    const std::lock_guard lock(used_cards().mutex);
    for (const int index : used_cards().indices) {
      std::ignore = hipSetDevice(index) == hipSuccess && hipDeviceSynchronize() == hipSuccess;
    }
  }
}

}  // namespace

bool runtime_is_up() noexcept { return !has_shut_down; }

void get_ahead_at_exit() {
  if (int index = 0; cudaGetDevice(&index) == cudaSuccess) {
    const std::lock_guard lock(used_cards().mutex);
    used_cards().indices.insert(index);
    std::atexit(wait_for_cards);
  }
}

}  // namespace shoal::hip
