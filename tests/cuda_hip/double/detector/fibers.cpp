#include "fibers.hpp"

#include <ucontext.h>

#if defined(__clang__) && !defined(__x86_64__)
#define SAVE_PLACE _setjmp
#define GO_TO_PLACE _longjmp
#else
#define SAVE_PLACE __builtin_setjmp
#define GO_TO_PLACE __builtin_longjmp
#endif

// A caller that sees into such a function would keep values in registers that another fiber uses.
#ifdef __clang__
#define OPAQUE gnu::noinline
#else
#define OPAQUE gnu::noipa
#endif

namespace gpu_double {
namespace {

// `__builtin_longjmp` may not be in the function that has the `__builtin_setjmp`.
template <class Place>
[[noreturn, OPAQUE]] void go_to(Place& place) {
  GO_TO_PLACE(place, 1);
}

// g++ takes it that no jump comes back out of `setcontext`, if it sees the call.
[[OPAQUE]] void enter(const ucontext_t& context) { setcontext(&context); }

}  // namespace

[[OPAQUE]] void Fibers::pass(Place& from, Place& to) {
  if (SAVE_PLACE(from) == 0) {
    go_to(to);
  }
}

// `setcontext` makes a system call, so it only takes a fiber to its first pause.
[[OPAQUE]] void Fibers::start(int fiber) {
  static Fibers* self = nullptr;
  static ucontext_t context;
  self = this;
  running_ = fiber;
  end_ = 0;
  getcontext(&context);
  context.uc_stack = {stacks_[fiber].data(), 0, sizeof(Stack)};
  makecontext(
      &context,
      [] {
        Fibers& all = *self;
        all.pause();
        all.body_();
      },
      0);
  if (SAVE_PLACE(scheduler_) == 0) {
    enter(context);
  }
}

void Fibers::run(int first, int end) {
  while (started_ < end) {
    start(started_++);
  }
  running_ = first;
  end_ = end;
  pass(scheduler_, places_[first]);
}

}  // namespace gpu_double
