#pragma once

#include "ops/fused/function.hpp"
#include "ops/lowering/operand_check.hpp"

#include <shoal/detail/step.hpp>

#include <map>
#include <vector>

namespace shoal::ops {

using detail::Node;
using detail::Verb;

/// Checks the steps of one call of a body, and makes a `Function` of them.
class Recorder {
 public:
  static constexpr Index most_steps = 250'000;
  static constexpr Index most_elements = Index{1} << 31;

  /// A message names `item`, which is the first of those that have these shapes.
  Recorder(const OperandChecker& checker, Index item, ElementType type);

  /// The first value of the next operand.
  Node parameter(const char* name, const Port& port);
  Node constant(ElementType type, math::Number number);
  /// As `detail::record`.
  Node apply(Verb verb, ElementType type, const std::array<Node, 3>& values,
             const std::array<Index, 4>& numbers = {});
  Node apply(Verb verb, const Node& a, const Node& b = {}) {
    return apply(verb, function_.type, {a, b});
  }

  // The next four are for the library's own routines.

  /// Gives `info` the code unless all of the value is finite, or infinities pass.
  void require_finite(const Node& value, std::int32_t code);
  /// From now on `info` gets the position of a bad pivot, and a check runs even if no output needs
  /// it.
  void report_pivots() { reports_pivots_ = keeps_checks_ = true; }
  void let_infinities_pass() { function_.refuses_infinities = false; }
  void amounts_to(Solver solver) { function_.solver = solver; }

  /// Gives the operand its last value.
  void assign(std::size_t operand, const char* name, const Node& value);
  [[nodiscard]] Function finish() &&;

  template <class... Args>
  [[noreturn]] void refuse(const char* format, const Args&... args) const {
    checker_.refuse(item_, format, args...);
  }

 private:
  [[nodiscard]] const Step& at(StepId id) const { return function_.steps[id]; }
  [[nodiscard]] Node node(StepId id) const { return {body_, id, at(id).rows, at(id).cols}; }
  [[nodiscard]] std::string size(StepId id) const;
  [[nodiscard]] StepId own(const char* user, const Node& value) const;
  void admit(const char* name, ElementType type);
  void require_square(StepId a) const;
  void require_inside(StepId a, Index row, Index col, Index rows, Index cols) const;
  void require_same_rows(StepId a, StepId b) const;
  void require_system(StepId a, StepId b) const;
  [[nodiscard]] bool is_upper(Index uplo) const;

  StepId add(Step step);
  StepId add_check(Step step);
  StepId step_for(Verb verb, const std::array<StepId, 3>& values,
                  const std::array<Index, 4>& numbers);
  StepId turn(StepId a, bool transposes, bool conjugates);
  StepId block(StepId a, Index row, Index col, Index rows, Index cols);
  StepId diagonal(StepId a);
  StepId pointwise(Formula formula, const std::array<StepId, 3>& values);
  StepId multiply(StepId a, StepId b);
  StepId reduce(Step::Kind kind, StepId a);
  StepId cholesky(StepId a);
  StepId decompose(math::Decompose action, StepId a, StepId b);
  StepId factor(StepId decomposition, Factor which);
  StepId lu(StepId a);
  StepId solve_lu(StepId a, StepId b);
  /// `formula` is the determinant, its sign or its log.
  StepId determinant(StepId a, Formula formula);

  const OperandChecker& checker_;
  const Index item_;
  const std::uint64_t body_;
  Function function_;
  const char* verb_ = "";  // the one that is being recorded
  Index steps_ = 0;        // as the user counts them
  std::int32_t failures_ = 0;
  bool reports_pivots_ = false;
  bool keeps_checks_ = false;  // also those that no output needs
  std::vector<StepId> checks_;
  std::map<StepId, StepId> factors_;  // the LU step of each value that has one
};

}  // namespace shoal::ops
