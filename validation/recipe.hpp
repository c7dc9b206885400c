#pragma once

#include <shoal/arguments.hpp>
#include <shoal/index.hpp>

#include "validation/element.hpp"
#include "validation/operand.hpp"
#include "validation/routine.hpp"

#include <array>
#include <cstdint>
#include <optional>

namespace shoal::validation {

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

template <class Enum>
struct OptionRecipe {
  Enum value{};
  bool per_item = false;  ///< A range, in which each item draws its own if the shapes allow.
};

/// What problem to generate; the seed settles the rest. The defaults give the plainest call, and
/// what the routine does not take is ignored.
struct Recipe {
  Routine routine = Routine::gemm;
  Type type = Type::f64;
  std::uint64_t seed = 0;

  /// The output is m x n, or n x n for a rank update. Where A is square, `k` is ignored.
  Index m = 4;
  Index n = 4;
  Index k = 4;
  /// The number of items; 1 if the output is lone and not summed.
  Index count = 1;
  /// Each item draws sizes up to those above, as far as the operands are ranges.
  bool mixed = false;
  /// For gemm: the number of outputs that the products are summed into.
  std::optional<Index> sums;
  /// Pass a null pointer wherever one is legal.
  bool nulls = false;

  OptionRecipe<Side> side;
  OptionRecipe<Uplo> uplo;
  OptionRecipe<Diag> diag;
  ScalarRecipe alpha;
  ScalarRecipe beta;
  OperandRecipe a;
  OperandRecipe b;
  OperandRecipe output;

  Recipe& resize(Index rows, Index cols, Index depth) {
    m = rows;
    n = cols;
    k = depth;
    return *this;
  }

  std::array<OperandRecipe*, 3> operands() { return {&a, &b, &output}; }
};

/// Packed column-major operands in strided batches, with single scalars and options.
Recipe plain_recipe(Routine routine, Type type, std::uint64_t seed);

/// Draws everything, with sizes from 0 to `max_size` and up to 12 items.
Recipe random_recipe(Routine routine, Type type, std::uint64_t seed, Index max_size);

}  // namespace shoal::validation
