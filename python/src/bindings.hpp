#pragma once

#include "arrays/dtype.hpp"

#include <shoal/detail/convert.hpp>
#include <shoal/device.hpp>

#include <optional>
#include <type_traits>
#include <utility>

namespace shoal::python {

/// From a `Device` or its name; `Device::best()` for None.
Device device_of(nb::handle object);

void bind_devices(nb::module_& module);
void bind_queues(nb::module_& module);
void bind_arrays(nb::module_& module);
void bind_blas(nb::module_& module);
void bind_lapack(nb::module_& module);
void bind_decompositions(nb::module_& module);
void bind_fused(nb::module_& module);
void bind_short_calls(nb::module_& module);

/// Binds a function that only the package's own code calls: by position, and with None allowed.
template <class Result, class... Parameters>
void bind_function(nb::module_& module, const char* name, Result (*function)(Parameters...)) {
  // Scalars are tested and converted on the caller's thread, and another library may have set that
  // to flush subnormals.
  const auto call = [function](Parameters... arguments) -> Result {
    const auto run = [&] { return function(std::forward<Parameters>(arguments)...); };
    if constexpr (std::is_void_v<Result>) {
      detail::in_standard_float_mode(run);
    } else {
      std::optional<Result> result;
      detail::in_standard_float_mode([&] { result.emplace(run()); });
      return std::move(*result);
    }
  };
  module.def(name, call, (static_cast<void>(sizeof(Parameters)), nb::arg().none())...);
}

}  // namespace shoal::python
