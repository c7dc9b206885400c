#pragma once

#include <cstdint>
#include <string_view>

// What SHOAL_LOG writes to standard error.
namespace shoal::logging {

enum class Level : std::uint8_t { off, info, debug };

/// Read once. Throws `InvalidArgument` if SHOAL_LOG is malformed.
Level level();

/// One line, with control characters escaped, if the level asks for it.
void write(Level at, std::string_view message);

}  // namespace shoal::logging
