#pragma once

#include <shoal/blaspp.hpp>

#include "runtime/harness.hpp"

#include <algorithm>

namespace shoal::test {

namespace blas = shoal::blaspp;

using Complex = std::complex<double>;
using Complexes = std::vector<Complex>;
using Codes = std::vector<std::int64_t>;

inline constexpr auto by_columns = blas::Layout::ColMajor;
inline constexpr auto by_rows = blas::Layout::RowMajor;
inline constexpr auto plain = blas::Op::NoTrans;

class Blaspp : public testing::Test {
 public:
  ~Blaspp() override {
    for (void* memory : allocated_) {
      blas::device_free(memory, queue);
    }
  }

 protected:
  /// The values in device memory that lasts as long as the test.
  template <class T = double>
  T* put(const std::vector<T>& values) {
    T* const memory = blas::device_malloc<T>(std::ssize(values), queue);
    allocated_.push_back(memory);
    blas::device_memcpy(memory, values.data(), std::ssize(values), queue);
    queue.sync();
    return memory;
  }

  template <class T>
  std::vector<T> get(const T* memory, Index count) {
    return download(queue.base(), memory, count);
  }

  blas::Queue queue;

 private:
  std::vector<void*> allocated_;
};

}  // namespace shoal::test
