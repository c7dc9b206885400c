#pragma once

#include "../machine.hpp"
#include "gpu/kernels/dialect.hpp"

#include <source_location>

// The kernels' dialect on the host. A unit that instantiates `code_of` must be compiled as
// `watch_accesses` in CMakeLists.txt says, or the detector sees none of its loads and stores.
namespace gpu_double {

/// Each function acts for the thread that is running.
class FiberBlock {
 public:
  using Line = std::source_location;

  explicit FiberBlock(int thread) : thread_(thread) {}

  [[nodiscard]] int thread() const { return thread_; }
  static void barrier(Line line = Line::current());
  static bool any(bool mine, Line line = Line::current());

  static int sub_group();
  static void sub_group_barrier(Line line = Line::current());
  static unsigned shuffle(unsigned word, int from, int width, Line line = Line::current());
  static unsigned shuffle_xor(unsigned word, int distance, Line line = Line::current());
  static bool any_in_sub_group(bool mine, Line line = Line::current());

  static bool can_fetch();
  template <class R>
  static void fetch(R* shared, const R* global) {
    static_assert(sizeof(R) == 4 || sizeof(R) == 8);
    fetch_bytes(shared, global, sizeof(R));
  }
  static void await_fetches();

  template <class T>
  static T read_part(const T* shared, int first, int end) {
    T value;
    read_bytes(&value, shared, sizeof(T), alignof(T), first, end);
    return value;
  }

 private:
  static void fetch_bytes(void* shared, const void* global, int bytes);
  static void read_bytes(void* value, const void* shared, int bytes, int alignment, int first,
                         int end);

  int thread_;
};

// It is flattened for two reasons. g++ calls no hook for a struct that is the argument or the
// result of a call. And each path to a barrier gets a return address of its own. It is hidden so
// that a backtrace gives its offset in the library, which addr2line takes.
template <class K>
[[gnu::flatten, gnu::visibility("hidden")]] void run_thread(int thread, void* shared,
                                                            const void* parameter,
                                                            std::int64_t block, std::int64_t grid) {
  shoal::gpu::run_blocks<K>(FiberBlock(thread), *static_cast<typename K::Shared*>(shared),
                            *static_cast<const shoal::gpu::Arguments*>(parameter), block, grid);
}

template <class K>
constexpr KernelCode describe_kernel() {
  using Shared = typename K::Shared;
  static_assert(sizeof(Shared) <= 48U << 10U);
  return {.signature = __PRETTY_FUNCTION__,
          .threads = K::threads,
          .shared_bytes = std::is_empty_v<Shared> ? 0 : sizeof(Shared),
          .shared_alignment = alignof(Shared),
          .parameter_bytes = sizeof(shoal::gpu::Arguments),
          .goes_round = shoal::gpu::goes_round<K>,
          .run = run_thread<K>};
}

template <class K>
inline constexpr KernelCode code_of = describe_kernel<K>();

}  // namespace gpu_double
