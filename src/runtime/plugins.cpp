// The backends that are not built into the library.

#include "backend/backend.hpp"
#include "support/format.hpp"

#include <shoal/error.hpp>

namespace shoal::backend {

std::unique_ptr<Backend> load_plugin(DeviceType type) {
  throw Unavailable(
      formatted("this version of Shoal has no {} backend; use cpu, or sim for a simulated GPU",
                to_string(type)));
}

}  // namespace shoal::backend
