#pragma once

#include "ops/blas/level3_list.hpp"
#include "ops/blas/lower_level3.hpp"

#include <functional>

namespace shoal::ops {

/// Lowers a list of mixed sizes in one pass, if it is plainly valid and has a compact form. It
/// refuses nothing: any other call, right or wrong, is for the general lowering. `is_idle(i)` says
/// whether an item that is not plain is valid all the same, and has an empty output.
std::optional<Level3List> lower_in_order(const Level3Routine& routine, const Lowering& call,
                                         const ListTaker& taker,
                                         const std::function<bool(Index)>& is_idle,
                                         Surveys& surveys);

}  // namespace shoal::ops
