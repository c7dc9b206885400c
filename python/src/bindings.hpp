#pragma once

#include "dtype.hpp"

#include <shoal/device.hpp>

namespace shoal::python {

/// From a `Device` or its name; `Device::best()` for None.
Device device_of(nb::handle object);

void bind_devices(nb::module_& module);
void bind_queues(nb::module_& module);
void bind_arrays(nb::module_& module);
void bind_blas(nb::module_& module);
void bind_lapack(nb::module_& module);

/// Binds a function that only the package's own code calls: by position, and with None allowed.
template <class Result, class... Parameters>
void bind_function(nb::module_& module, const char* name, Result (*function)(Parameters...)) {
  module.def(name, function, (static_cast<void>(sizeof(Parameters)), nb::arg().none())...);
}

}  // namespace shoal::python
