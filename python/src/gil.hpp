#pragma once

#include <nanobind/nanobind.h>
#include <unistd.h>

namespace shoal::python {

/// Lets go of the GIL for a scope.
class Unlocked {
 public:
  Unlocked() = default;
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;

  // Before 3.14, an exiting Python ends a daemon thread here by unwinding its stack, which would
  // abort the process.
  ~Unlocked() {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      for (;;) {
        pause();
      }
    }
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

}  // namespace shoal::python
