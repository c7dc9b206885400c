#include "validation/problem.hpp"

#include "validation/text.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <vector>

namespace shoal::validation {
namespace {

constexpr std::size_t items_shown = 12;

template <class Enum, class... Names>
std::string choose(Enum value, Names... names) {
  const std::array<const char*, sizeof...(names)> table{names...};
  const auto index = static_cast<std::size_t>(value);
  return index < table.size() ? table.at(index) : std::to_string(static_cast<int>(value));
}

std::string text(Side side) { return choose(side, "left", "right"); }
std::string text(Uplo uplo) { return choose(uplo, "lower", "upper"); }
std::string text(Diag diag) { return choose(diag, "non_unit", "unit"); }
std::string text(Index index) { return std::to_string(index); }
std::string text(const View& view) { return describe(view); }

std::string text(Level level) { return concat(level.count, " at stride ", level.stride); }

std::string text(Value value) { return value.imag() == 0 ? concat(value.real()) : concat(value); }

template <class T>
std::string list(const std::vector<T>& values, const char* separator = ", ") {
  std::string joined;
  for (std::size_t i = 0; i < std::min(values.size(), items_shown); ++i) {
    joined += (i == 0 ? "" : separator) + text(values[i]);
  }
  if (values.size() > items_shown) {
    joined += concat(separator, "and ", values.size() - items_shown, " more");
  }
  return joined;
}

template <class T>
std::string line(std::string_view label, const PerItem<T>& argument) {
  return argument.per_item ? concat("\n  ", label, ": [", list(argument.values), "]")
                           : concat("\n  ", label, ": ", list(argument.values));
}

std::string line(std::string_view label, const Scalars& scalars) {
  return concat(line<Value>(label, scalars), " (", scalars.indirect ? "indirect " : "",
                name(scalars.type), ")");
}

std::string line(std::string_view label, const Operand& operand) {
  const OperandRecipe& recipe = operand.recipe;
  std::string described =
      concat("\n  ", label, ": ", choose(recipe.flip, "", "transposed of ", "adjoint of "),
             choose(recipe.form, "a lone matrix", "a strided batch", "a nested strided batch",
                    "a gathered batch", "a range"),
             ", base ", recipe.margin, " bytes into its memory");
  if (recipe.form == Form::gathered || recipe.form == Form::range) {
    return concat(described, ", ", operand.items.size(), " items\n    ",
                  list(operand.items, "\n    "));
  }
  if (!operand.levels.empty()) {
    described += ", " + list(operand.levels, " by ");
  }
  return concat(described, "\n    ", describe(operand.first));
}

}  // namespace

std::string describe(const View& view) {
  return concat(view.rows, "x", view.cols, ", strides (", view.row_stride, ", ", view.col_stride,
                "), ", view.null ? "null" : concat("offset ", view.offset),
                view.conjugate ? ", conjugated" : "");
}

std::string describe(const char* name, const Operand& operand) { return line(name, operand); }
std::string describe(const char* name, const Scalars& scalars) { return line(name, scalars); }

std::string describe(const Problem& problem) {
  const Recipe& recipe = problem.recipe;
  const Routine routine = recipe.routine;
  std::string described = concat(name(routine), " ", name(recipe.type), ", seed ", recipe.seed,
                                 ", count ", problem.count, ", m ", recipe.m, ", n ", recipe.n,
                                 ", k ", recipe.k, recipe.mixed ? " at most" : "");
  if (has_side(routine)) {
    described += line("side", problem.side);
  }
  if (routine != Routine::gemm) {
    described += line("uplo", problem.uplo);
  }
  if (is_triangular(routine)) {
    described += line("diag", problem.diag);
  }
  described += line("alpha", problem.alpha);
  if (!is_triangular(routine)) {
    described += line("beta", problem.beta);
  }
  described += line("A", problem.a);
  if (has_input_b(routine)) {
    described += line("B", problem.b);
  }
  described += line(output_name(routine), problem.output);
  if (problem.summed()) {
    described += concat("\n  summed into: [", list(problem.targets), "]");
  }
  return described;
}

}  // namespace shoal::validation
