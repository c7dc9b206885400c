#pragma once

#include <shoal/arguments.hpp>
#include <shoal/index.hpp>

#include "testkit/element.hpp"
#include "testkit/operand.hpp"
#include "testkit/recipe.hpp"
#include "testkit/routine.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace shoal::testkit {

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
  /// Those that lie on the device.
  [[nodiscard]] Bytes device_bytes() const { return indirect ? bytes() : Bytes{}; }
};

/// What a routine's `generate` has made of one item, for its `judge`.
struct Planted {
  const char* nature = "ordinary";
  Index info = 0;  ///< The `info` that it is sure to get, if it is sure to fail.
  bool finite = true;
  double scale = 1;  ///< The size of its elements, if they are near an end of the range.
};

/// One call of one routine, with its memory as it is before the call. All that the routine must
/// not read is poisoned. It is plain data: a test may change it to make a special or a wrong call.
struct Problem {
  Recipe recipe;
  Index count = 0;
  std::vector<Extent> sizes{};  ///< Of each item.
  PerItem<Side> side{};
  PerItem<Uplo> uplo{};
  PerItem<Diag> diag{};
  PerItem<Op> op{};
  Scalars alpha{};
  Scalars beta{};                   ///< By output.
  std::vector<Index> targets{};     ///< Each item's output: its own, unless `summed()`.
  std::vector<Operand> operands{};  ///< The routine's matrices, and then its spans.
  std::vector<Planted> planted{};   ///< For each item of the first operand, or for none.

  [[nodiscard]] const Routine& routine() const { return *recipe.routine; }
  [[nodiscard]] bool summed() const { return recipe.sums.has_value(); }

  Operand& operator[](std::string_view name) { return operands[routine().position(name)]; }
  const Operand& operator[](std::string_view name) const {
    return operands[routine().position(name)];
  }
  /// The last of the matrices.
  Operand& output() { return operands[recipe.operands.size() - 1]; }
  [[nodiscard]] const Operand& output() const { return operands[recipe.operands.size() - 1]; }

  /// The elements of an operand's item that the routine uses.
  [[nodiscard]] Part part(const Operand& operand, Index item) const {
    const Structure structure = operand.role.structure;
    return structure == Structure::general
               ? Part{}
               : Part{structure, uplo[item],
                      structure == Structure::triangular && diag[item] == Diag::unit};
  }

  [[nodiscard]] Planted planted_in(Index item) const {
    return planted.empty() ? Planted{} : planted[planted.size() == 1 ? 0 : item];
  }

  /// Whether the routine reads the values that an operand's item has now.
  [[nodiscard]] bool reads(const Operand& operand, Index item) const;
  /// The items that go into each output, in their order.
  [[nodiscard]] std::vector<std::vector<Index>> items_by_output() const;
};

/// The same recipe always gives the same problem.
Problem generate(const Recipe& recipe);

/// The seed and every argument, a line each; of long ranges, the first few items.
std::string describe(const Problem& problem);
std::string describe(const View& view);

}  // namespace shoal::testkit
