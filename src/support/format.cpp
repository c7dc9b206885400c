#include "support/format.hpp"

#include <fmt/format.h>

namespace shoal {

std::string format_erased(fmt::string_view text, fmt::format_args args) {
  return fmt::vformat(text, args);
}

}  // namespace shoal
