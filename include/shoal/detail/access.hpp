#pragma once

#include <utility>

namespace shoal::detail {

/// The one friend of the public classes, through which the library reaches what they hide.
struct Access {
  template <class Handle>
  static auto& state(Handle& handle) noexcept {
    return handle.state_;
  }

  template <class Handle, class... Args>
  static Handle make(Args&&... args) {
    return Handle(std::forward<Args>(args)...);
  }
};

}  // namespace shoal::detail
