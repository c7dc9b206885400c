#include "sim/caller.hpp"

#include <algorithm>
#include <array>
#include <string_view>

namespace shoal::sim {

// A script that is run as a command may have no extension, and a C++ source always has one.
bool is_in_python(SourceLocation where) {
  const std::string_view path = where.file_name();
  const std::string_view name = path.substr(path.rfind('/') + 1);
  const std::size_t dot = name.rfind('.');
  return !name.empty() && (path.starts_with('<') || dot == std::string_view::npos ||
                           name.substr(dot).starts_with(".py") || name.ends_with(".ipynb"));
}

// The compiler spells the paths of all the library's sources as it does this one's.
bool is_in_shoal(SourceLocation where) {
  const std::string_view own = SourceLocation::current().file_name();
  const std::string_view root = own.substr(0, own.rfind("backends/sim/"));
  const std::string_view path = where.file_name();
  constexpr std::array<std::string_view, 4> layers{"src/blaspp/", "src/mpi/", "src/runtime/",
                                                   "python/src/"};
  return path.find("include/shoal/") != std::string_view::npos ||
         (path.starts_with(root) && std::ranges::any_of(layers, [&](std::string_view layer) {
            return path.substr(root.size()).starts_with(layer);
          }));
}

}  // namespace shoal::sim
