#pragma once

#include "support/fork.hpp"

#include <shoal/error.hpp>

#include <pthread.h>

#include <memory>
#include <new>

namespace shoal {

template <class T>
std::unique_ptr<T> new_for_thread() {
  std::unique_ptr<T> object(new (std::nothrow) T);
  if (!object) {
    throw OutOfMemory("the host has no memory for a thread's own state");
  }
  return object;
}

/// The calling thread's `T`, which lasts until the thread ends. Unlike a thread_local object, it
/// still serves the destructors that run after main.
template <class T>
T& thread_own() {
  struct Key {
    Key() {
      if (pthread_key_create(&value, [](void* own) { delete static_cast<T*>(own); }) != 0) {
        throw OutOfMemory("the process has no key left for the threads' own state");
      }
    }

    pthread_key_t value{};
  };
  const pthread_key_t key = immortal<Key>().value;
  if (void* const own = pthread_getspecific(key)) {
    return *static_cast<T*>(own);
  }
  std::unique_ptr<T> made = new_for_thread<T>();
  if (pthread_setspecific(key, made.get()) != 0) {
    throw OutOfMemory("the host has no memory for a thread's own state");
  }
  return *made.release();
}

}  // namespace shoal
