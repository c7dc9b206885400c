#pragma once

#include <shoal/detail/function.hpp>
#include <shoal/index.hpp>

namespace shoal::backend {

/// The host threads that a backend may compute on.
class Workers {
 public:
  [[nodiscard]] virtual int threads() const noexcept = 0;

  /// Runs task(0) to task(count - 1) in any order, and returns when all have ended. If one
  /// throws, the others may be skipped, and the exception is passed on.
  virtual void parallel(Index count, detail::FunctionRef<Index> task) = 0;

 protected:
  ~Workers() = default;
};

/// The calling thread alone.
class Serial final : public Workers {
 public:
  static Serial& instance() noexcept {
    static constinit Serial serial;
    return serial;
  }

  [[nodiscard]] int threads() const noexcept override { return 1; }

  void parallel(Index count, detail::FunctionRef<Index> task) override {
    for (Index i = 0; i < count; ++i) {
      task(i);
    }
  }
};

}  // namespace shoal::backend
