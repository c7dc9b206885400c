#pragma once

#include <shoal/detail/export.hpp>

#include <string>

namespace shoal {

/// Where memory lives, and who may touch it.
enum class MemoryKind {
  device,        ///< The device's own. Valid in its queue's order, and not for the host to touch.
  unified,       ///< Managed: the host and the device may both touch it.
  unified_host,  ///< Managed, and attached to the host at first.
  pinned,        ///< Page-locked host memory that the device can reach.
};

/// The kind's name, such as "pinned".
SHOAL_API std::string to_string(MemoryKind kind);

}  // namespace shoal
