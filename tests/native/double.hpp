#pragma once

#include <deque>
#include <functional>
#include <mutex>

// A test double that stands where the plugins of CUDA, HIP, SYCL and Metal do. It shows what the
// runtime asks of a backend with native streams, and nothing about any vendor.
namespace shoal::test {

/// What a native stream's handle points to. Its work runs only when somebody waits for it.
struct FakeStream {
  void enqueue(std::function<void()> step);
  /// Runs the first `count` steps that it was ever given.
  void run_to(std::size_t count);

  std::recursive_mutex mutex;
  std::deque<std::function<void()>> steps;
  std::size_t done = 0;

  int blas = 0;  ///< What the other handles point to.
  int sparse = 0;
  bool device_was_current = true;  ///< Whenever a handle was asked for.
};

}  // namespace shoal::test
