#pragma once

#include <array>
#include <csetjmp>
#include <cstddef>
#include <cstdint>

namespace gpu_double {

/// The threads of a block, each with a stack of its own. One runs at a time.
class Fibers {
 public:
  static constexpr int most = 1024;

  /// Every fiber runs `body`, which must never return.
  explicit Fibers(void (*body)()) : body_(body) {}

  /// Runs each of the fibers [first, end) in turn, until it pauses.
  void run(int first, int end);
  /// Passes from the running fiber to the next, or from the last back to `run`.
  void pause() {
    Place& own = places_[running_];
    pass(own, ++running_ < end_ ? places_[running_] : scheduler_);
  }

  [[nodiscard]] int running() const { return running_; }
  [[nodiscard]] bool is_on_a_stack(std::uintptr_t address) const {
    return address - reinterpret_cast<std::uintptr_t>(&stacks_) < sizeof stacks_;
  }

 private:
  // The compiler's own jumps are several times cheaper, but clang has them only on x86.
#if defined(__clang__) && !defined(__x86_64__)
  using Place = std::jmp_buf;
#else
  using Place = void* [5];
#endif
  /// The odd size puts the tops of the stacks in different sets of the cache.
  using Stack = std::array<std::byte, (128U << 10U) + 832>;

  static void pass(Place& from, Place& to);
  void start(int fiber);

  void (*body_)();
  int running_ = 0;
  int end_ = 0;
  int started_ = 0;
  Place scheduler_;
  std::array<Place, most> places_;
  alignas(64) std::array<Stack, most> stacks_;
};

}  // namespace gpu_double
