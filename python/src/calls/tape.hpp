#pragma once

#include "calls/stack.hpp"

#include <shoal/detail/step.hpp>

#include <string>

namespace shoal::python {

/// What python/shoal/_tape.py has recorded of a function, for one combination of shapes. It holds
/// no Python object.
///
/// Its values are numbered: first the arrays, then one column of numbers if it takes
/// any, and then the result of each step.
class Tape {
 public:
  /// The type of a result, beside the type that the function computes in.
  enum class Kind {
    own,
    real,
    count,  ///< `int32`. The value is a double, to which 2^52 has been added.
  };

  struct Output {
    std::size_t value;
    Size size;
    Kind kind;
  };

  /// A step is a verb's name, its values and its numbers, or "number", () and a complex number. An
  /// output is a value, a shape and a kind's name. A complaint stands for each step that can fail.
  Tape(const nb::iterable& steps, const nb::iterable& outputs, std::vector<std::string> complaints);

  [[nodiscard]] const std::vector<Output>& outputs() const { return outputs_; }
  [[nodiscard]] const std::vector<std::string>& complaints() const { return complaints_; }
  /// Whether it is there to find elements that are not finite.
  [[nodiscard]] bool checks_input() const { return checks_input_; }

  /// In the body of a fused function.
  void replay(detail::ElementType type, std::vector<detail::Node> inputs,
              std::span<detail::Node> outputs) const;

 private:
  struct Step {
    std::optional<detail::Verb> verb;  ///< Nothing for a number.
    std::array<std::size_t, 3> values{};
    std::array<Index, 4> numbers{};
    std::complex<double> number;
  };

  std::vector<Step> steps_;
  std::vector<Output> outputs_;
  std::vector<std::string> complaints_;
  bool checks_input_ = false;
};

}  // namespace shoal::python
