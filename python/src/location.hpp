#pragma once

#include <shoal/source_location.hpp>

namespace shoal::python {

/// The file and line of the Python code that has called the package, for reports and traces.
SourceLocation calling_line();

}  // namespace shoal::python
