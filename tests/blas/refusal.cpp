#include "blas/refusal.hpp"

#include <shoal/error.hpp>

#include <algorithm>
#include <cctype>

namespace shoal::validation {
namespace {

/// Whether `word` is in `text`, and not as a part of a longer word or number.
bool mentions(const std::string& text, const std::string& word) {
  const auto extends = [&](std::size_t at, unsigned char edge) {
    const unsigned char next = at < text.size() ? text[at] : ' ';
    return (std::isdigit(edge) != 0 && std::isdigit(next) != 0) ||
           (std::isalpha(edge) != 0 && std::isalpha(next) != 0);
  };
  for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
    if (!extends(at - 1, word.front()) && !extends(at + word.size(), word.back())) {
      return true;
    }
  }
  return false;
}

}  // namespace

Problem valid_problem(Recipe recipe, Form form) {
  set_forms(recipe.resize(5, 7, 9), form);
  recipe.count = count;
  return generate(recipe);
}

testing::AssertionResult refuses(Queue& queue, const Problem& problem, const Words& words,
                                 const std::function<void(Addresses&)>& spoil) {
  Staged staged{queue, problem};
  Addresses addresses = staged.addresses();
  if (spoil) {
    spoil(addresses);
  }
  const auto fault = [&](const std::string& what) {
    return testing::AssertionFailure() << what << " in " << describe(problem);
  };
  try {
    submit(queue, problem, addresses);
  } catch (const InvalidArgument& error) {
    const std::string message = error.what();
    if (!message.starts_with(std::string{name(problem.recipe.routine)} + ": ")) {
      return fault('"' + message + "\" does not start with the routine");
    }
    const auto missing =
        std::ranges::find_if(words, [&](const auto& word) { return !mentions(message, word); });
    if (missing != words.end()) {
      return fault('"' + message + "\" does not mention \"" + *missing + '"');
    }
    return staged.fetch() == untouched(problem) ? testing::AssertionSuccess()
                                                : fault("a refused call changed memory");
  }
  return fault("nothing was refused");
}

Role output_role(Routine routine) { return {&Problem::output, std::string{output_name(routine)}}; }

std::vector<Role> roles(Routine routine) {
  std::vector<Role> found{{&Problem::a, "A"}, output_role(routine)};
  if (has_input_b(routine)) {
    found.push_back({&Problem::b, "B"});
  }
  return found;
}

std::string shape(const View& view) {
  return std::to_string(view.rows) + 'x' + std::to_string(view.cols);
}

}  // namespace shoal::validation
