#include "sim/fixture.hpp"

namespace shoal::test {

testing::AssertionResult Sim::caught(const Action& action,
                                     std::initializer_list<std::string_view> words) {
  const testing::AssertionResult outcome = passes(action);
  first.sync();
  second.sync();
  return outcome ? testing::AssertionFailure() << "nothing was reported"
                 : mentions(outcome.message(), words);
}

testing::AssertionResult Sim::passes(const Action& action) {
  try {
    action();
    first.sync();
    second.sync();
  } catch (const Hazard& hazard) {
    return testing::AssertionFailure() << hazard.what();
  }
  return testing::AssertionSuccess();
}

}  // namespace shoal::test
