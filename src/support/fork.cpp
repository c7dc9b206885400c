#include "support/fork.hpp"

#include <pthread.h>

namespace shoal {

constinit std::atomic<unsigned> detail::fork_count{0};

namespace {

constinit std::mutex setup_mutex;
constinit thread_local int setup_depth = 0;
constinit ForkSafeMutex* all_mutexes = nullptr;  // guarded by setup_mutex

}  // namespace

struct ForkHandlers {
  static void before() {
    setup_mutex.lock();
    for (ForkSafeMutex* mutex = all_mutexes; mutex != nullptr; mutex = mutex->next_) {
      mutex->lock();
    }
  }

  static void in_parent() {
    for (ForkSafeMutex* mutex = all_mutexes; mutex != nullptr; mutex = mutex->next_) {
      mutex->unlock();
    }
    setup_mutex.unlock();
  }

  static void in_child() {
    ++detail::fork_count;
    in_parent();
  }
};

namespace {

// At load time, so that no fork() can come between taking a lock and registering its handler.
[[gnu::constructor]] void watch_forks() {
  pthread_atfork(ForkHandlers::before, ForkHandlers::in_parent, ForkHandlers::in_child);
}

}  // namespace

SetupLock::SetupLock() {
  if (setup_depth++ == 0) {
    setup_mutex.lock();
  }
}

SetupLock::~SetupLock() {
  if (--setup_depth == 0) {
    setup_mutex.unlock();
  }
}

ForkSafeMutex::ForkSafeMutex() {
  const SetupLock lock;
  link_ = &all_mutexes;
  next_ = std::exchange(all_mutexes, this);
  if (next_ != nullptr) {
    next_->link_ = &next_;
  }
}

ForkSafeMutex::~ForkSafeMutex() {
  const SetupLock lock;
  *link_ = next_;
  if (next_ != nullptr) {
    next_->link_ = link_;
  }
}

}  // namespace shoal
