#pragma once

#include <shoal/shoal.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <vector>

namespace shoal::test {

using testing::Each;
using testing::ElementsAre;

class Docs : public testing::Test {
 protected:
  /// Device memory that lives as long as the test.
  double* filled(Index count, double value) {
    Buffer<double>& buffer = buffers_.emplace_back(queue, count);
    queue.fill(buffer.data(), count, value);
    return buffer.data();
  }

  Matrix<double> square(Index order, double value) {
    return col_major(filled(order * order, value), order, order);
  }

  std::vector<double> fetch(const double* memory, Index count) {
    std::vector<double> values(count);
    queue.copy(memory, values.data(), count);
    queue.sync();
    return values;
  }

  Queue queue;

 private:
  std::vector<Buffer<double>> buffers_;
};

}  // namespace shoal::test
