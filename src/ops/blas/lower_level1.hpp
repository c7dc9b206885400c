#pragma once

#include "ops/blas/level1.hpp"
#include "ops/lowering/lowering.hpp"

namespace shoal::ops {

struct Level1Routine : Signature {
  /// The operands that `action` takes are named `x` and `y`; a lone one has the first name.
  constexpr Level1Routine(const char* routine, Level1::Action what,
                          std::array<const char*, 2> scalar_names = {}, const char* x = "X",
                          const char* y = "Y")
      : Signature{routine, {}, scalar_names}, action(what) {
    const auto [x_use, y_use, reduces] = Level1::roles_of(what);
    const bool both = x_use != Use::none && y_use != Use::none;
    operands = {{{x, is_written(x_use != Use::none ? x_use : y_use)},
                 {both ? y : nullptr, both && is_written(y_use)}}};
    spans[0] = output("results");
    element_wise = true;
    takes_summed = what == Level1::Action::add;
    first_scalar_length = what == Level1::Action::rotate_modified ? 5 : 1;
  }

  Level1::Action action;
};

void lower(const Level1Routine& routine, const Request& request);

namespace routines {

inline constexpr Level1Routine copy{"copy", Level1::Action::copy};
inline constexpr Level1Routine convert{"convert", Level1::Action::copy};
inline constexpr Level1Routine swap{"swap", Level1::Action::swap};
inline constexpr Level1Routine scal{"scal", Level1::Action::scale, {"alpha"}};
inline constexpr Level1Routine axpy{"axpy", Level1::Action::add, {"alpha"}};
inline constexpr Level1Routine rot{"rot", Level1::Action::rotate, {"c", "s"}};
inline constexpr Level1Routine rotm{"rotm", Level1::Action::rotate_modified, {"param"}};
inline constexpr Level1Routine divide{
    "divide", Level1::Action::divide, {}, "numerators", "denominators"};
inline constexpr Level1Routine dot{"dot", Level1::Action::dot};
inline constexpr Level1Routine dotu{"dotu", Level1::Action::dot};
inline constexpr Level1Routine nrm2{"nrm2", Level1::Action::norm};
inline constexpr Level1Routine asum{"asum", Level1::Action::sum};
inline constexpr Level1Routine iamax{"iamax", Level1::Action::largest};

}  // namespace routines
}  // namespace shoal::ops
