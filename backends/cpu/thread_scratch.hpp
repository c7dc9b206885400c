#pragma once

#include "cpu/scratch.hpp"
#include "support/fork.hpp"

#include <shoal/error.hpp>

#include <pthread.h>

#include <memory>
#include <new>
#include <optional>

namespace shoal::cpu {

/// A `Scratch` for one scope. It is too large for the stack of a caller's thread, which may be as
/// small as 32 KiB, so it lies in a room on the heap. A thread keeps its rooms until it ends, and
/// so finds them in its own cache.
class ThreadScratch {
 public:
  ThreadScratch() : room_(vacant_room()) { room_.scratch.emplace(); }
  ThreadScratch(const ThreadScratch&) = delete;
  ThreadScratch& operator=(const ThreadScratch&) = delete;
  ~ThreadScratch() { room_.scratch.reset(); }

  Scratch& operator*() const { return *room_.scratch; }

 private:
  struct Room {
    std::unique_ptr<Room> next;  // for a scope inside the one that has this room
    std::optional<Scratch> scratch;
  };

  // Unlike a thread_local object, a key's value still serves the destructors that run after main.
  struct Key {
    Key() {
      if (pthread_key_create(&value, [](void* room) { delete static_cast<Room*>(room); }) != 0) {
        throw OutOfMemory("the process has no key left for the CPU threads' scratch memory");
      }
    }

    pthread_key_t value{};
  };

  static std::unique_ptr<Room> new_room() {
    std::unique_ptr<Room> room(new (std::nothrow) Room);
    if (!room) {
      throw OutOfMemory("the host has no memory for a CPU thread's scratch");
    }
    return room;
  }

  static Room& vacant_room() {
    const pthread_key_t key = immortal<Key>().value;
    auto* room = static_cast<Room*>(pthread_getspecific(key));
    if (room == nullptr) {
      std::unique_ptr<Room> first = new_room();
      if (pthread_setspecific(key, first.get()) != 0) {
        throw OutOfMemory("the host has no memory for a CPU thread's scratch");
      }
      room = first.release();
    }
    for (; room->scratch; room = room->next.get()) {
      if (!room->next) {
        room->next = new_room();
      }
    }
    return *room;
  }

  Room& room_;
};

}  // namespace shoal::cpu
