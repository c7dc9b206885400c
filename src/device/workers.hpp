#pragma once

#include <shoal/detail/function.hpp>
#include <shoal/index.hpp>

#include <cstdint>

namespace shoal::backend {

/// A brief loop is over in less time than it takes to wake a few threads.
enum class Duration : std::uint8_t { unknown, brief };

/// The host threads that a backend may compute on.
class Workers {
 public:
  [[nodiscard]] virtual int threads() const noexcept = 0;

  /// Runs task(0) to task(count - 1) in any order, and returns when all have ended. If one
  /// throws, the others may be skipped, and the exception is passed on. `count` is below 2^31.
  virtual void parallel(Index count, Duration duration, detail::FunctionRef<Index> task) = 0;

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

  void parallel(Index count, Duration /*duration*/, detail::FunctionRef<Index> task) override {
    for (Index i = 0; i < count; ++i) {
      task(i);
    }
  }
};

}  // namespace shoal::backend
