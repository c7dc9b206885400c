#pragma once

#include "cpu/fused/tape/algebra.hpp"

// The formulas that take numbers apart into mantissas and exponents, and put them together.
namespace shoal::cpu {

/// The exponent that is stored in a number without a sign, as a number.
Real exponent_of(Algebra& algebra, Real size);
/// 2^n for a whole n in the normal range, or 2^-n.
Real power_of_two(Algebra& algebra, Real n, bool inverse = false);

// These two are within two units in the last place, and treat the ends of the range as C does.
Real exponential(Algebra& algebra, Real x);
Real logarithm(Algebra& algebra, Real x);

}  // namespace shoal::cpu
