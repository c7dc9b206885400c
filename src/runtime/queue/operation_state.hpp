#pragma once

#include "ops/operation.hpp"

#include <shoal/operation.hpp>

#include <array>
#include <memory>
#include <string>
#include <vector>

namespace shoal::runtime {

/// What stands behind an `Operation`.
struct OperationState {
  using Body = detail::Closure<const detail::Site&>;

  std::string name;
  std::array<std::shared_ptr<Body>, 6> bodies;  ///< By `detail::Target`.
  bool declares = false;
  std::vector<detail::Extent> extents;  ///< None is empty.

  /// The body that a device of this type runs, or null.
  [[nodiscard]] Body* body_for(DeviceType type) const noexcept;
};

/// The tag of the bodies and the context that a backend takes.
detail::Target target_of(DeviceType type) noexcept;

/// The operation as it runs on `device`; throws `Unsupported` if it has no body for that. `queue`
/// is the one that the body must not use, if there is one.
ops::Operation bind(std::shared_ptr<const OperationState> operation, Device device,
                    const void* queue, SourceLocation where);

}  // namespace shoal::runtime
