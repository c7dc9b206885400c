#pragma once

#include <shoal/detail/export.hpp>

// The build reads the project's version from these three lines.
#define SHOAL_VERSION_MAJOR 0
#define SHOAL_VERSION_MINOR 1
#define SHOAL_VERSION_PATCH 0

namespace shoal {

/// The version of the library that is loaded, as "major.minor.patch".
SHOAL_API const char* version() noexcept;

}  // namespace shoal
