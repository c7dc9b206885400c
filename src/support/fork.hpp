#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <new>
#include <utility>

// A child of fork() has the parent's memory and none of its threads. Shoal's shared state is
// therefore either guarded by a ForkSafeMutex, or stamped with a generation and abandoned.
namespace shoal {

namespace detail {
extern std::atomic<unsigned> fork_count;
}

/// Differs between a process and its forked child.
inline unsigned process_generation() noexcept {
  return detail::fork_count.load(std::memory_order_relaxed);
}

/// A mutex that fork() takes first, so that the child finds it free and its data whole. No other
/// ForkSafeMutex is made, destroyed or locked while it is held.
class ForkSafeMutex {
 public:
  ForkSafeMutex();
  ForkSafeMutex(const ForkSafeMutex&) = delete;
  ForkSafeMutex& operator=(const ForkSafeMutex&) = delete;
  ~ForkSafeMutex();

  void lock() { mutex_.lock(); }
  [[nodiscard]] bool try_lock() { return mutex_.try_lock(); }
  void unlock() { mutex_.unlock(); }

 private:
  friend struct ForkHandlers;
  std::mutex mutex_;
  ForkSafeMutex* next_ = nullptr;
  ForkSafeMutex** link_ = nullptr;  // what points to it in the list of all
};

/// The lock under which process-wide objects are made on first use. Unlike a function's `static`,
/// it cannot be caught half done by a fork(). Making a ForkSafeMutex under it is fine.
class SetupLock {
 public:
  SetupLock();
  ~SetupLock();
  SetupLock(const SetupLock&) = delete;
  SetupLock& operator=(const SetupLock&) = delete;
};

/// The process's one `T`, made on first use and never destroyed: a user's static objects may need
/// it at any time during exit.
template <class T>
T& immortal() {
  static constinit std::atomic<T*> instance{nullptr};
  T* object = instance.load(std::memory_order_acquire);
  if (object == nullptr) [[unlikely]] {
    const SetupLock lock;
    object = instance.load(std::memory_order_relaxed);
    if (object == nullptr) {
      object = new T;
      instance.store(object, std::memory_order_release);
    }
  }
  return *object;
}

/// A value that is made on first use, under the `SetupLock`.
template <class T>
class Lazy {
 public:
  template <class Make>
  const T& get(const Make& make) {
    if (!made_.load(std::memory_order_acquire)) {
      const SetupLock lock;
      if (!made_.load(std::memory_order_relaxed)) {
        value_ = make();
        made_.store(true, std::memory_order_release);
      }
    }
    return value_;
  }

 private:
  T value_;
  std::atomic<bool> made_{false};
};

/// Keeps an object reachable for ever, because destroying it would wait for threads that the
/// fork left behind.
template <class T>
void abandon(T object) noexcept {
  struct Node {
    T object;
    Node* next;
  };
  static constinit std::atomic<Node*> head{nullptr};
  try {
    auto* node = new Node{std::move(object), nullptr};
    node->next = head.exchange(node);
  } catch (const std::bad_alloc&) {  // then it is only never destroyed
    alignas(T) std::byte forgotten[sizeof(T)];
    new (forgotten) T(std::move(object));
  }
}

}  // namespace shoal
