#pragma once

#include "support/host/platform.hpp"

#include <chrono>
#include <mutex>

namespace shoal {

/// Spins until `done()`, for at most 50 µs: about what it costs to sleep and be woken.
template <class Done>
bool spin_until(const Done& done) {
  using Clock = std::chrono::steady_clock;
  if (done()) {
    return true;
  }
  const auto deadline = Clock::now() + std::chrono::microseconds(50);
  do {
    for (int i = 0; i < 16; ++i) {
      platform::pause();
      if (done()) {
        return true;
      }
    }
  } while (Clock::now() < deadline);
  return false;
}

/// Locks a mutex that is only ever held for nanoseconds, without going to sleep over it.
inline void relock(std::unique_lock<std::mutex>& lock) {
  if (!spin_until([&] { return lock.try_lock(); })) {
    lock.lock();
  }
}

inline std::unique_lock<std::mutex> lock_briefly(std::mutex& mutex) {
  std::unique_lock lock(mutex, std::defer_lock);
  relock(lock);
  return lock;
}

}  // namespace shoal
