#pragma once

#include "validation/runner.hpp"

#include <array>
#include <string_view>

// Level 1: problems, their calls and their oracle.
namespace shoal::validation {

enum class VectorRoutine { copy, swap, scal, axpy, rot, dot, dotu, nrm2, asum, iamax };
inline constexpr std::array all_vector_routines{
    VectorRoutine::copy, VectorRoutine::swap, VectorRoutine::scal, VectorRoutine::axpy,
    VectorRoutine::rot,  VectorRoutine::dot,  VectorRoutine::dotu, VectorRoutine::nrm2,
    VectorRoutine::asum, VectorRoutine::iamax};

std::string_view name(VectorRoutine routine);

/// X is `a`, Y is `output`, and the results lie in the memory of `b`. rot's c and s are `alpha` and
/// `beta`. Y is there even if the routine takes none.
struct VectorProblem : Problem {
  VectorRoutine routine = VectorRoutine::copy;

  static constexpr Index results_margin = 64;

  [[nodiscard]] bool reduces() const { return routine >= VectorRoutine::dot; }
  [[nodiscard]] bool writes_x() const {
    return routine == VectorRoutine::swap || routine == VectorRoutine::scal ||
           routine == VectorRoutine::rot;
  }
  [[nodiscard]] bool writes_y() const { return !reduces() && routine != VectorRoutine::scal; }
  [[nodiscard]] Type result_type() const {
    return routine <= VectorRoutine::dotu ? recipe.type : real_type(recipe.type);
  }
  [[nodiscard]] Index result_size() const {
    return routine == VectorRoutine::iamax ? Index{sizeof(Index)} : size_of(result_type());
  }
};

/// Draws forms, layouts, scalars and up to 12 items no larger than `shape`; if `exact`, up to two
/// of just that shape, with an `alpha` that is not 0.
VectorProblem generate(VectorRoutine routine, Type type, std::uint64_t seed, Shape shape,
                       bool exact = false);

std::string describe(const VectorProblem& problem);
void submit(Queue& queue, const VectorProblem& problem, const Addresses& addresses);
/// Holds each result to its error bound in `long double`, and every other byte to its old value.
Failure verify(const VectorProblem& problem, const Outcome& outcome);

Outcome run(Queue& queue, const VectorProblem& problem, RunOptions options = {});
Failure check(Queue& queue, const VectorProblem& problem, RunOptions options = {});

}  // namespace shoal::validation
