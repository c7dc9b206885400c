#include "gpu/cuda_hip/vendor.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <set>

namespace shoal::SHOAL_VENDOR {
namespace {

constinit std::atomic<bool> has_shut_down{false};
constinit std::atomic<bool> libraries_have_shut_down{false};

struct UsedCards {
  std::mutex mutex;
  std::set<int> indices;
  const pid_t process = getpid();
};

UsedCards& used_cards() {
  static auto* const all = new UsedCards;
  return *all;
}

// Other threads are shut out first, so this one has to go round the guard.
void shut_down(std::atomic<bool>& part) {
  if (!has_shut_down && !part.exchange(true) && getpid() == used_cards().process) {
    const std::lock_guard lock(used_cards().mutex);
    for (const int index : used_cards().indices) {
      wait_unguarded(index);
    }
  }
}

}  // namespace

bool runtime_is_up() noexcept { return !has_shut_down; }
bool libraries_are_up() noexcept { return !has_shut_down && !libraries_have_shut_down; }

void get_ahead_at_exit() {
  if (runtime_is_up()) {
    std::atexit([] { shut_down(has_shut_down); });
  }
}

// Each of NVIDIA's libraries has a runtime of its own inside. AMD's use the shared one, and may be
// the first to make some of its static objects.
void get_ahead_of_libraries() {
  if (device_type == DeviceType::hip) {
    get_ahead_at_exit();
  } else if (libraries_are_up()) {
    std::atexit([] { shut_down(libraries_have_shut_down); });
  }
}

void wait_at_exit_for(int index) {
  const std::lock_guard lock(used_cards().mutex);
  used_cards().indices.insert(index);
}

}  // namespace shoal::SHOAL_VENDOR
