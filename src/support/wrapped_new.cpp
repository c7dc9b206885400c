// The linker's --wrap sends the library's own calls of operator new here, so that none of them
// fails while the pools have host memory to spare. The program's operator new still does the
// allocating, and the program's own calls are not affected.

#include "support/host/host_cache.hpp"

#include <cstddef>
#include <new>

using shoal::host_cache::making_room;
using shoal::host_cache::Reach;

// NOLINTBEGIN(readability-identifier-naming): the names are the linker's
extern "C" {

void* __real__Znwm(std::size_t bytes);
void* __real__Znam(std::size_t bytes);
void* __real__ZnwmSt11align_val_t(std::size_t bytes, std::align_val_t alignment);

[[gnu::used]] void* __wrap__Znwm(std::size_t bytes) {
  return making_room(Reach::plain, [=] { return __real__Znwm(bytes); });
}

[[gnu::used]] void* __wrap__Znam(std::size_t bytes) {
  return making_room(Reach::plain, [=] { return __real__Znam(bytes); });
}

[[gnu::used]] void* __wrap__ZnwmSt11align_val_t(std::size_t bytes, std::align_val_t alignment) {
  return making_room(Reach::plain, [=] { return __real__ZnwmSt11align_val_t(bytes, alignment); });
}
}
// NOLINTEND(readability-identifier-naming)
