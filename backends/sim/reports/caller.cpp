#include "sim/reports/caller.hpp"

#include <dlfcn.h>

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

// The name of one of the library's sources is a string in its own image. Its spelling tells
// nothing: a compiler's cache shortens paths, and hands out objects that another checkout made.
bool is_in_shoal(SourceLocation where) {
  Dl_info own{};
  Dl_info holder{};
  return std::string_view(where.file_name()).find("include/shoal/") != std::string_view::npos ||
         (where.line() != 0 && dladdr(where.file_name(), &holder) != 0 &&
          dladdr(reinterpret_cast<void*>(&is_in_shoal), &own) != 0 &&
          holder.dli_fbase == own.dli_fbase);
}

}  // namespace shoal::sim
