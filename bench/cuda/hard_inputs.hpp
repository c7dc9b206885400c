#pragma once

#include <shoal/queue.hpp>

#include "cuda/cell.hpp"

namespace shoal::bench {

/// Whether the test kit accepts the results of a cell's routine, at its type and order. A
/// factorisation or its solve gets items that are ill-conditioned, near underflow, near overflow,
/// singular, not finite and subnormal, trsm gets ordinary and subnormal ones, and gemm ordinary
/// ones.
bool is_right_on_hard_inputs(Queue& queue, const Cell& cell);

}  // namespace shoal::bench
