#include "bindings.hpp"
#include "errors.hpp"

#include <shoal/version.hpp>

NB_MODULE(_core, module) {  // NOLINT(*-unnecessary-value-param, *-identifier-naming)
  using namespace shoal::python;
  // Other libraries keep arrays until the process ends, which is no leak.
  nb::set_leak_warnings(false);
  module.attr("version") = shoal::version();
  translate_errors();
  bind_devices(module);
  bind_queues(module);
  bind_arrays(module);
  bind_blas(module);
  bind_lapack(module);
  bind_decompositions(module);
  bind_fused(module);
  bind_short_calls(module);
}
