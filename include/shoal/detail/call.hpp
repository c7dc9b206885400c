#pragma once

#include <shoal/detail/export.hpp>
#include <shoal/detail/operand.hpp>
#include <shoal/detail/routine.hpp>
#include <shoal/source_location.hpp>

#include <array>

namespace shoal {
class Queue;
}

// The one way in which a call of any routine crosses into the library.
namespace shoal::detail {

/// Operands, scalars and spans are each in the order of the routine's parameters. What it does not
/// take is null.
struct Call {
  using Operands = std::array<const Operand*, 4>;
  using TwoValues = std::array<const Values*, 2>;

  // g++ would clear all of an aggregate first, which takes as long as checking a small call.
  Call(Routine which, SourceLocation place, const Operands& matrices = {},
       const TwoValues& numbers = {}, const TwoValues& arrays = {}) noexcept
      : routine(which), where(place), operands(matrices), scalars(numbers), spans(arrays) {}

  Routine routine;
  SourceLocation where;
  Operands operands;
  TwoValues scalars;
  TwoValues spans;
  const Values* side = nullptr;
  const Values* uplo = nullptr;
  const Values* diag = nullptr;
  const Values* op = nullptr;
  const Values* steps = nullptr;
  const Targets* targets = nullptr;  // if the last operand is `summed`
};

SHOAL_API void submit(Queue& queue, const Call& call);
SHOAL_API void submit(Queue& queue, const LoneProduct& product, SourceLocation where);

}  // namespace shoal::detail
