// The kernels' dialect on the host. Each thread of a block is a fiber, and runs from one barrier to
// the next without a break. Their order changes at each barrier and with each block, and shared
// memory starts out as NaN, so a missing barrier gives a wrong result.

#include "gpu/cuda_hip/kernels.hpp"

#include "gpu/kernels/catalogue.hpp"
#include "machine.hpp"

#include <ucontext.h>

#include <algorithm>
#include <array>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <numeric>
#include <random>
#include <utility>

void gpu_double::broken(const std::string& rule) {
  std::fprintf(stderr, "the GPU double: %s\n", rule.c_str());
  std::abort();
}

namespace shoal::cuda_hip {
namespace {

// `swapcontext` makes a system call, so it only starts each fiber, and `_longjmp` does the rest.
class Fibers {
 public:
  static Fibers& instance() {
    static auto* const all = new Fibers;
    return *all;
  }

  void run_block(int threads, unsigned turn, const std::function<void(int)>& body) {
    body_ = &body;
    // No fixed rhythm would do, since a loop with as many barriers would keep step with it.
    std::minstd_rand phases;
    std::minstd_rand shuffles{turn + 1};
    std::array<int, most_threads> order{};
    for (;;) {
      const auto way = (phases() / 1024 + turn) % 3;
      std::iota(order.begin(), order.begin() + threads, 0);
      if (way == 1) {
        std::reverse(order.begin(), order.begin() + threads);
      } else if (way == 2) {
        std::shuffle(order.begin(), order.begin() + threads, shuffles);
      }
      ended_ = 0;
      verdict_ = std::exchange(votes_, false);
      for (int i = 0; i < threads; ++i) {
        resume(order[i]);
      }
      if (ended_ == threads) {
        return;
      }
      if (ended_ > 0) {
        gpu_double::broken("some threads of a block ended while others stood at a barrier");
      }
    }
  }

  bool any(bool mine) {
    votes_ |= mine;
    pause();
    return verdict_;
  }

 private:
  static constexpr int most_threads = 256;

  struct Fiber {
    std::jmp_buf place;
    bool started = false;
    alignas(64) std::array<char, 1U << 15U> stack;
  };

  [[gnu::noinline]] void resume(int thread) {
    Fiber& fiber = fibers_[running_ = thread];
    if (_setjmp(scheduler_) != 0) {
      return;
    }
    if (std::exchange(fiber.started, true)) {
      _longjmp(fiber.place, 1);
    }
    getcontext(&start_);
    start_.uc_stack = {fiber.stack.data(), 0, fiber.stack.size()};
    makecontext(
        &start_,
        [] {
          for (Fibers& all = instance();; all.pause()) {
            (*all.body_)(all.running_);
            ++all.ended_;
          }
        },
        0);
    setcontext(&start_);
  }

  [[gnu::noinline]] void pause() {
    if (_setjmp(fibers_[running_].place) == 0) {
      _longjmp(scheduler_, 1);
    }
  }

  std::array<Fiber, most_threads> fibers_;
  std::jmp_buf scheduler_;
  ucontext_t start_;
  const std::function<void(int)>* body_ = nullptr;
  int running_ = 0;
  int ended_ = 0;
  bool votes_ = false;
  bool verdict_ = false;
};

struct FiberBlock {
  int own;

  [[nodiscard]] int thread() const { return own; }
  static void barrier() { Fibers::instance().any(false); }
  static bool any(bool mine) { return Fibers::instance().any(mine); }
};

template <class K>
std::function<void()> launch_of(const void* parameter, unsigned grid, void (*check)(const void*)) {
  // A small grid makes every large launch go round.
  return [check, arguments = *static_cast<const gpu::Arguments*>(parameter),
          blocks = Index{std::min(grid, 7U)}] {
    if (arguments.tables != nullptr) {
      check(arguments.tables);
    }
    static_assert(sizeof(typename K::Shared) <= 48U << 10U);
    const auto shared = std::make_unique<typename K::Shared>();
    static unsigned turn = 0;
    for (Index block = blocks - 1; block >= 0; --block) {
      std::memset(static_cast<void*>(shared.get()), 0xff, sizeof *shared);
      Fibers::instance().run_block(K::threads, turn++, [&](int thread) {
        gpu::run_blocks<K>(FiberBlock{thread}, *shared, arguments, block, blocks);
      });
    }
  };
}

}  // namespace

KernelEntry kernel_entry(gpu::Kernel kernel, math::ElementType type) {
  KernelEntry found{};
  gpu::visit_kernel(kernel, type, [&]<class K>(gpu::KernelTag<K>) {
    found = {reinterpret_cast<const void*>(&launch_of<K>), K::threads};
  });
  return found;
}

}  // namespace shoal::cuda_hip

void gpu_double::run_block(int threads, unsigned turn, const std::function<void(int)>& body) {
  shoal::cuda_hip::Fibers::instance().run_block(threads, turn, body);
}

bool gpu_double::vote(bool mine) { return shoal::cuda_hip::Fibers::instance().any(mine); }
