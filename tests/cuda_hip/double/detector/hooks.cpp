// What code compiled with -fsanitize=thread calls before each load and store. They are hidden, so
// they never meet those of a real ThreadSanitizer in the same process.

#include "grid.hpp"

#include <cstring>

namespace gpu_double {
namespace {

template <Access How>
[[gnu::always_inline]] inline void observe(const void* address, std::size_t bytes) {
  if (Grid* const grid = Grid::current) {
    grid->access<How>(address, bytes);
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

#define HOOKS(prefix, bytes)                                                         \
  void prefix##read##bytes(void* address) { observe<Access::read>(address, bytes); } \
  void prefix##write##bytes(void* address) { observe<Access::write>(address, bytes); }

HOOKS(__tsan_, 1)
HOOKS(__tsan_, 2)
HOOKS(__tsan_, 4)
HOOKS(__tsan_, 8)
HOOKS(__tsan_, 16)
HOOKS(__tsan_unaligned_, 2)
HOOKS(__tsan_unaligned_, 4)
HOOKS(__tsan_unaligned_, 8)
HOOKS(__tsan_unaligned_, 16)

void __tsan_read_range(void* address, std::size_t bytes) { observe<Access::read>(address, bytes); }
void __tsan_write_range(void* address, std::size_t bytes) {
  observe<Access::write>(address, bytes);
}

void* __tsan_memmove(void* to, const void* from, std::size_t bytes) {
  observe<Access::read>(from, bytes);
  observe<Access::write>(to, bytes);
  return std::memmove(to, from, bytes);
}

void* __tsan_memcpy(void* to, const void* from, std::size_t bytes) {
  return __tsan_memmove(to, from, bytes);
}

void* __tsan_memset(void* to, int value, std::size_t bytes) {
  observe<Access::write>(to, bytes);
  return std::memset(to, value, bytes);
}

// The compiler calls these too, and the detector has no use for them.
void __tsan_init() {}
void __tsan_func_entry(void* /*caller*/) {}
void __tsan_func_exit(void* /*unused*/) {}
void __tsan_vptr_read(void** /*pointer*/) {}
void __tsan_vptr_update(void* /*pointer*/, void* /*value*/) {}
}
// NOLINTEND(readability-identifier-naming)

}  // namespace gpu_double
