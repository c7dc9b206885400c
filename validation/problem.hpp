#pragma once

#include <shoal/arguments.hpp>
#include <shoal/index.hpp>

#include "validation/element.hpp"
#include "validation/operand.hpp"
#include "validation/recipe.hpp"
#include "validation/routine.hpp"

#include <string>
#include <vector>

namespace shoal::validation {

/// One value for all items, or one for each.
template <class T>
struct PerItem {
  bool per_item = false;
  std::vector<T> values;

  const T& operator[](Index item) const { return values[per_item ? item : 0]; }
};

struct Scalars : PerItem<Value> {
  Type type = Type::f64;  ///< The problem's, or its real type.
  bool indirect = false;

  /// The values as an array of `type`.
  [[nodiscard]] Bytes bytes() const;
};

/// One call of one routine, with its memory as it is before the call. All that the routine must
/// not read is poisoned. It is plain data: a test may change it to make a special or a wrong call.
struct Problem {
  Recipe recipe;
  Index count = 0;
  PerItem<Side> side;
  PerItem<Uplo> uplo;
  PerItem<Diag> diag;
  Scalars alpha;
  Scalars beta;                ///< By output.
  std::vector<Index> targets;  ///< Each item's output: its own, unless `summed()`.
  Operand a;
  Operand b;
  Operand output;

  [[nodiscard]] bool summed() const { return recipe.routine == Routine::gemm && recipe.sums; }

  /// Whether the routine reads this item's inputs.
  [[nodiscard]] bool reads_inputs(Index item) const {
    return alpha[item] != 0.0 && !a.items[item].empty() && !output.items[targets[item]].empty();
  }

  /// Whether the routine may write this element of an output.
  [[nodiscard]] bool writes(Index target, Index row, Index col) const {
    return !is_rank_update(recipe.routine) || in_triangle(uplo[target], row, col);
  }
};

/// The same recipe always gives the same problem.
Problem generate(const Recipe& recipe);

/// The seed and every argument, a line each; of long ranges, the first few items.
std::string describe(const Problem& problem);
std::string describe(const View& view);
/// A line of the former, which starts with its line break.
std::string describe(const char* name, const Operand& operand);
std::string describe(const char* name, const Scalars& scalars);

}  // namespace shoal::validation
