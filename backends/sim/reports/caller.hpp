#pragma once

#include <shoal/source_location.hpp>

// What the location of a call tells about who made it.
namespace shoal::sim {

/// Whether it is in a script, a notebook's cell, or something like `<stdin>`.
bool is_in_python(SourceLocation where);

/// Whether it is in a layer of Shoal's own that has no caller's location to pass on, such as MPI.
bool is_in_shoal(SourceLocation where);

}  // namespace shoal::sim
