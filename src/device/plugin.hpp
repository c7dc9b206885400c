#pragma once

#include "device/backend.hpp"

// A plugin is a shared library, libshoal-NAME.so, that exports one of these as `shoal_plugin`.
namespace shoal::backend {

/// The interface between the library and a plugin is C++, and not public: it is good for one
/// version. This struct alone never changes.
struct Plugin {
  const char* version;
  /// Throws `Unavailable`, with the reason, if there is no usable device.
  std::unique_ptr<Backend> (*make)();
};

}  // namespace shoal::backend

#define SHOAL_PLUGIN(make)                                        \
  extern "C" SHOAL_API const shoal::backend::Plugin shoal_plugin; \
  const shoal::backend::Plugin shoal_plugin { SHOAL_VERSION_TEXT, make }
