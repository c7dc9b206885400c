#include "support/host/platform.hpp"
#include "support/scope_exit.hpp"

#include <shoal/detail/convert.hpp>

#include <cfenv>

void shoal::detail::in_standard_float_mode(FunctionRef<> function) {
  const platform::StandardFloatMode float_mode;
  // On x86 a `long double` is rounded by the x87 unit, which has a mode of its own.
  const int rounding = std::fegetround();
  if (rounding == FE_TONEAREST) {
    function();
    return;
  }
  const ScopeExit restore([rounding] { std::fesetround(rounding); });
  std::fesetround(FE_TONEAREST);
  function();
}
