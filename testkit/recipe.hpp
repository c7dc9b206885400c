#pragma once

#include <shoal/arguments.hpp>
#include <shoal/index.hpp>
#include <shoal/lapack.hpp>

#include "testkit/element.hpp"
#include "testkit/operand.hpp"
#include "testkit/routine.hpp"

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace shoal::testkit {

enum class ScalarForm { single, per_item, indirect_pointer, indirect_span };
inline constexpr std::array all_scalar_forms{ScalarForm::single, ScalarForm::per_item,
                                             ScalarForm::indirect_pointer,
                                             ScalarForm::indirect_span};

constexpr bool is_per_item(ScalarForm form) {
  return form == ScalarForm::per_item || form == ScalarForm::indirect_span;
}

constexpr bool is_indirect(ScalarForm form) {
  return form == ScalarForm::indirect_pointer || form == ScalarForm::indirect_span;
}

/// The values that a scalar is drawn from.
enum class Draw {
  zero,
  one,
  ordinary,  ///< Random, and far from 0.
  nonzero,   ///< Ordinary, 1, -1, or complex with a real part of 0 or 1.
  any,       ///< Those, or 0.
};

struct ScalarRecipe {
  ScalarForm form = ScalarForm::single;
  Draw draw = Draw::ordinary;
  bool real = false;  ///< Passed as the real type, even to a complex routine.
};

inline constexpr std::array both_sides{Side::left, Side::right};
inline constexpr std::array both_uplos{Uplo::lower, Uplo::upper};
inline constexpr std::array both_diags{Diag::non_unit, Diag::unit};
inline constexpr std::array all_ops{Op::none, Op::transpose, Op::adjoint};

template <class Enum>
struct OptionRecipe {
  Enum value{};
  bool per_item = false;  ///< A range, in which each item draws its own if the shapes allow.
};

/// What problem to generate; the seed settles the rest. What the routine does not take is ignored.
struct Recipe {
  /// The plainest call: packed column-major operands in strided batches, with single scalars and
  /// options.
  Recipe(const Routine& of, Type element, std::uint64_t first_seed)
      : routine(&of), type(element), seed(first_seed), operands(of.matrices.size()) {}

  const Routine* routine;
  Type type;
  std::uint64_t seed;

  Extent size = 4;
  /// The number of items; 1 if an output is lone and not summed, or if every matrix is lone.
  Index count = 1;
  /// Each item draws sizes up to those above, as far as the operands are ranges.
  bool mixed = false;
  /// The number of outputs that the products are summed into, if they are.
  std::optional<Index> sums;
  /// Pass a null pointer wherever one is legal.
  bool nulls = false;
  /// Make it for a benchmark. Items lie in order, nothing is poisoned, no item fails, and values
  /// stay in range when the call is repeated. A mixed item draws its m from 1, and any size that
  /// equals m follows it.
  bool timed = false;
  /// With `timed` and `mixed`: an item draws each of m, n and k from 1, by itself.
  bool ragged = false;
  /// Whether Q or U, and whether Vh, is square and not thin.
  bool full_left = false;
  bool full_right = false;

  OptionRecipe<Side> side;
  OptionRecipe<Uplo> uplo;
  OptionRecipe<Diag> diag;
  OptionRecipe<Op> op;
  ScalarRecipe alpha;
  ScalarRecipe beta;
  std::vector<OperandRecipe> operands;  ///< One for each of the routine's matrices.

  OperandRecipe& operator[](std::string_view name) { return operands.at(routine->position(name)); }
  OperandRecipe& output() { return operands.back(); }

  /// Gives every operand the same form, or the same layout.
  Recipe& set(Form form);
  Recipe& set(Layout layout);
  Recipe& resize(Extent extent, Index items);
};

/// Draws everything, with sizes from 0 to `max_size` and up to 12 items.
Recipe random_recipe(const Routine& routine, Type type, std::uint64_t seed, Index max_size);

/// As `random_recipe`, but sure to compute `count` items of that size.
Recipe random_recipe_of(const Routine& routine, Type type, std::uint64_t seed, Extent size,
                        Index count);

}  // namespace shoal::testkit
