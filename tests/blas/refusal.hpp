#pragma once

#include "blas/fixture.hpp"

#include <functional>
#include <string>
#include <vector>

// A refusal test spoils one thing in a valid call. The call must then throw a message that names
// the fault, and run none of its items.
namespace shoal::validation {

using Words = std::vector<std::string>;

inline constexpr Index count = 4;
inline constexpr Index bad_item = 2;
inline constexpr Index huge = Index{1} << 62;

/// `count` items with m = 5, n = 7 and k = 9, and every operand in one form.
Problem valid_problem(Recipe recipe, Form form);

/// Whether the call throws `InvalidArgument` with the routine and all of `words` in its message,
/// and changes no byte. `spoil` may change the addresses that it is given.
testing::AssertionResult refuses(Queue& queue, const Problem& problem, const Words& words,
                                 const std::function<void(Addresses&)>& spoil = {});

/// An operand of the problem, and its name in messages.
struct Role {
  Operand Problem::* operand;
  std::string name;

  [[nodiscard]] bool is_output() const { return operand == &Problem::output; }

  /// The view that gives the bad item its shape.
  [[nodiscard]] View& view(Problem& problem) const {
    Operand& chosen = problem.*operand;
    return chosen.recipe.form == Form::range ? chosen.items[bad_item] : chosen.first;
  }

  /// `words`, with this operand and, if its items differ, the bad item.
  [[nodiscard]] Words naming(const Problem& problem, Words words) const {
    words.push_back(name);
    if ((problem.*operand).recipe.form == Form::range) {
      words.push_back("item " + std::to_string(bad_item));
    }
    return words;
  }
};

Role output_role(Routine routine);
std::vector<Role> roles(Routine routine);

/// Such as "5x7".
std::string shape(const View& view);

}  // namespace shoal::validation
