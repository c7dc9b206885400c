#pragma once

#include "sim/checks/inspection.hpp"
#include "sim/machine.hpp"
#include "sim/memory/digest.hpp"

#include <span>
#include <utility>
#include <vector>

namespace shoal::sim {

/// Marks the calling thread as working for the body of an operation, so that a fault can name it.
class InsideKernel {
 public:
  /// `call` may be null.
  explicit InsideKernel(const Call* call) noexcept : outer_(std::exchange(innermost, call)) {}
  InsideKernel(const InsideKernel&) = delete;
  InsideKernel& operator=(const InsideKernel&) = delete;
  ~InsideKernel() { innermost = outer_; }

  static const Call* current() noexcept { return innermost; }

 private:
  static inline constinit thread_local const Call* innermost = nullptr;
  const Call* outer_;
};

/// Finds the writes of a body that no protected page stops: to what it declared as read, and just
/// past the end of a buffer. The memory must be open from its making until `verify`.
class KernelCheck {
 public:
  /// `canaries` are bytes behind buffers, which belong to nobody.
  KernelCheck(std::span<const Use> declared, const Ranges& canaries);

  /// Throws `Hazard` if any of them has changed.
  void verify(Ledger& ledger, const Call& call) const;

 private:
  struct Input {
    const Use& use;
    Digest digest;
  };

  std::vector<Input> inputs_;
  std::vector<Digest> canaries_;
};

}  // namespace shoal::sim
