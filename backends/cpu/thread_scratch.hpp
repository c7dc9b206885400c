#pragma once

#include "cpu/scratch.hpp"
#include "support/thread_own.hpp"

#include <memory>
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

  static Room& vacant_room() {
    Room* room = &thread_own<Room>();
    for (; room->scratch; room = room->next.get()) {
      if (!room->next) {
        room->next = new_for_thread<Room>();
      }
    }
    return *room;
  }

  Room& room_;
};

}  // namespace shoal::cpu
