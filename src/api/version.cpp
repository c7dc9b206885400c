#include <shoal/version.hpp>

namespace shoal {

const char* version() noexcept { return SHOAL_VERSION_TEXT; }

}  // namespace shoal
