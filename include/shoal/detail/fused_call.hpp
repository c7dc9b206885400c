#pragma once

#include <shoal/detail/export.hpp>
#include <shoal/detail/function.hpp>
#include <shoal/detail/operand.hpp>
#include <shoal/detail/step.hpp>
#include <shoal/source_location.hpp>

#include <span>

namespace shoal {
class Queue;
}

namespace shoal::detail {

/// A fused function that is queued as a routine is, for callers whose operands change with every
/// call, and which therefore have no use for a plan.
struct FusedCall {
  std::span<const FusedOperand>
      operands;  ///< One that is real beside a complex first is an output.
  FunctionRef<std::span<Node>> body;
  const Values* info = nullptr;  ///< It may be null only if no step can fail.
  /// Without this a solve takes an infinity or a NaN as NumPy's does, and `require_finite` is void.
  bool refuses_infinities = false;
};

SHOAL_API void submit(Queue& queue, const FusedCall& call, SourceLocation where);

}  // namespace shoal::detail
