#pragma once

#include "runtime/harness.hpp"

namespace shoal::test {

/// Two named queues on sim:0, and a buffer of ones that both may use.
class Sim : public testing::Test {
 protected:
  Sim() {
    first.set_name("producer");
    second.set_name("consumer");
    first.sync();
  }
  void TearDown() override {
    EXPECT_TRUE(passes([] {}));
  }

  /// Whether the action, or else the next sync, throws a `Hazard` that holds each of `words`.
  testing::AssertionResult caught(const Action& action,
                                  std::initializer_list<std::string_view> words);
  /// Whether the action and the next sync throw nothing.
  testing::AssertionResult passes(const Action& action);

  /// The column-major matrix that starts at an element of `x`.
  Matrix<double> at(Index offset, Index rows, Index cols, Index ld = 0) {
    return col_major(x.data() + offset, rows, cols, ld > 0 ? ld : rows);
  }

  const Device device = Device::open("sim:0");
  Queue first{device};
  Queue second{device};
  Buffer<double> x = filled(first, 1024, 1);
};

/// How a report names a line of the calling file. All of an assertion counts as one line.
inline std::string line(int offset, SourceLocation here = SourceLocation::current()) {
  return here.file_name() + (':' + std::to_string(static_cast<int>(here.line()) + offset));
}

}  // namespace shoal::test
