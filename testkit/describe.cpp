#include "testkit/problem.hpp"

#include "testkit/text.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <vector>

namespace shoal::testkit {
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
std::string text(Op op) { return choose(op, "none", "transpose", "adjoint"); }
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

std::string line(const Operand& operand) {
  const OperandRecipe& recipe = operand.recipe;
  std::string described = concat("\n  ", operand.role.name, ": ",
                                 choose(recipe.flip, "", "transposed of ", "adjoint of "),
                                 choose(recipe.form, "a lone matrix", "a strided batch",
                                        "a nested strided batch", "a gathered batch", "a range"),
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

std::string line(ScalarRole role, const Scalars& scalars) {
  return role.taken() ? concat(line(role.name, scalars), " (", scalars.indirect ? "indirect " : "",
                               name(scalars.type), ")")
                      : "";
}

}  // namespace

std::string describe(const View& view) {
  return concat(view.rows, "x", view.cols, ", strides (", view.row_stride, ", ", view.col_stride,
                "), ", view.null ? "null" : concat("offset ", view.offset),
                view.conjugate ? ", conjugated" : "");
}

std::string describe(const Problem& problem) {
  const Recipe& recipe = problem.recipe;
  const Routine& routine = problem.routine();
  std::string described =
      concat(routine.name, " ", name(recipe.type), ", seed ", recipe.seed, ", count ",
             problem.count, ", m ", recipe.size.m, ", n ", recipe.size.n, ", k ", recipe.size.k,
             recipe.mixed ? " at most" : "", routine.takes.side ? line("side", problem.side) : "",
             routine.takes.uplo ? line("uplo", problem.uplo) : "",
             routine.takes.diag ? line("diag", problem.diag) : "",
             routine.takes.op ? line("op", problem.op) : "", line(routine.alpha, problem.alpha),
             line(routine.beta, problem.beta));
  for (const Operand& operand : std::span{problem.operands}.first(routine.matrices.size())) {
    described += line(operand);
  }
  if (problem.summed()) {
    described += concat("\n  summed into: [", list(problem.targets), "]");
  }
  return described;
}

}  // namespace shoal::testkit
