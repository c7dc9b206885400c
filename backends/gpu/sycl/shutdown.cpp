#include "gpu/sycl/shutdown.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <set>

namespace shoal::sycl_backend {
namespace {

struct LiveQueues {
  std::mutex mutex;
  std::set<sycl::queue*> queues;
  std::atomic<bool> shut_down{false};
  const int process = getpid();
};

LiveQueues& live() {
  static auto* const all = new LiveQueues;
  return *all;
}

void shut_down() {
  if (runtime_is_up() && getpid() == live().process) {
    const std::lock_guard lock(live().mutex);
    for (sycl::queue* queue : live().queues) {
      try {
        queue->wait();
      } catch (const sycl::exception&) {
        // Its work is over either way.
      }
    }
  }
  live().shut_down = true;
}

}  // namespace

bool runtime_is_up() noexcept { return !live().shut_down; }

void get_ahead_at_exit() {
  if (runtime_is_up()) {
    std::atexit(shut_down);
  }
}

void add_queue(sycl::queue& queue) {
  const std::lock_guard lock(live().mutex);
  live().queues.insert(&queue);
}

void remove_queue(sycl::queue& queue) noexcept {
  if (getpid() == live().process) {
    const std::lock_guard lock(live().mutex);
    live().queues.erase(&queue);
  }
}

}  // namespace shoal::sycl_backend
