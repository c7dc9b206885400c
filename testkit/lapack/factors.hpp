// What the factorisations, and the routines that use their factors, share.
#pragma once

#include <shoal/lapack.hpp>

#include "testkit/arguments.hpp"
#include "testkit/judge.hpp"

#include <cstdint>

namespace shoal::testkit {

constexpr Role info_role(Access access) {
  return {.name = "info", .access = access, .holds = Holds::int32};
}

constexpr Role pivots_role(Dim steps, Access access) {
  return {.name = "pivots", .rows = steps, .access = access, .holds = Holds::int32};
}

/// Fills each item of A with a matrix of some temper: ill-conditioned, near either end of the
/// range, singular and so on. So items that fail lie beside those that must not. A Hermitian A is
/// positive definite, unless it is to fail.
void generate_tempered(Problem& problem, Random& random);

/// Brings each item of B to the size of A's elements, so that the solution stays in range.
void scale_right_hand_sides(Problem& problem, Random& random);

/// An entry of a span of integers, after the call.
inline Index entry(const Dense& span, Index at = 0) {
  return static_cast<Index>(span(at, 0).real());
}

/// Whether the item has factors that can be solved with.
inline bool is_solvable(const Judge& judge) {
  return entry(judge.found("info")) == 0 && judge.problem.planted_in(judge.item).finite;
}

// Each of these holds a backward error to the ratio of LAPACK's own tests.

/// `left` `right` = `a`.
void expect_factors(Judge& judge, const char* what, Dense left, const Dense& right, const Dense& a);
/// `a` X = B for each column, where X is what the call has left in `solution`.
void expect_solution(Judge& judge, Dense a, std::string_view solution = "B");
/// `left` `right` = I.
void expect_inverses(Judge& judge, Dense left, const Dense& right);

/// A determinant as `sign` exp(`log`).
struct LogDeterminant {
  Wide sign;
  long double log;
  /// A bound on its relative error in unit roundoffs, to first order, if it comes from LU.
  long double sensitivity;
};
LogDeterminant log_determinant(const Dense& a);

}  // namespace shoal::testkit
