#pragma once

#include "runtime/harness.hpp"

#include <cmath>
#include <limits>

namespace shoal::test {

using Codes = std::vector<std::int32_t>;
using Real = Value<double>;

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// Matrices of one shape on a device, each column after column.
template <class T>
struct Stack {
  Stack(Queue& on, Index row_count, Index col_count, const std::vector<T>& values)
      : queue(on), rows(row_count), cols(col_count), memory(uploaded(on, values)) {}

  [[nodiscard]] Matrix<T> item(Index i = 0) {
    return col_major(memory.data() + i * rows * cols, rows, cols);
  }
  [[nodiscard]] Strided<T> all() {
    return strided(item(), rows * cols, memory.size() / (rows * cols));
  }
  /// It waits for the queue.
  [[nodiscard]] std::vector<T> values() const { return download(queue, memory); }

  Queue& queue;
  Index rows;
  Index cols;
  Buffer<T> memory;
};

/// `count` times the values.
template <class T>
std::vector<T> repeated(const std::vector<T>& values, Index count) {
  std::vector<T> all;
  for (Index i = 0; i < count; ++i) {
    all.insert(all.end(), values.begin(), values.end());
  }
  return all;
}

class Fuse : public testing::Test {
 protected:
  Stack<double> stack(Index rows, Index cols, const Doubles& values) {
    return {queue, rows, cols, values};
  }

  Queue queue;
};

}  // namespace shoal::test
