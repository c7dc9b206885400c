// The sparse product, which Shoal lacks, as a custom operation.
#pragma once

#include <shoal/shoal.hpp>

#include <optional>
#include <span>
#include <vector>

#include "system.hpp"

namespace block_jacobi {

/// It waits, so the vector may go at once.
template <class T>
shoal::Buffer<T> upload(shoal::Queue& queue, const std::vector<T>& values) {
  shoal::Buffer<T> buffer{queue, values.size()};
  queue.copy(values.data(), buffer.data(), buffer.size());
  queue.sync();
  return buffer;
}

/// y = A x, in device memory.
struct Product {
  std::span<const std::int32_t> starts;
  std::span<const std::int32_t> columns;
  std::span<const double> values;
  std::span<const double> x;
  std::span<double> y;

  void compute_row(std::size_t row) const {
    double sum = 0;
    for (std::int32_t k = starts[row]; k < starts[row + 1]; ++k) {
      sum += values[k] * x[columns[k]];
    }
    y[row] = sum;
  }
};

class DeviceMatrix {
 public:
  DeviceMatrix(shoal::Queue& queue, const Csr& a)
      : starts_(upload(queue, a.starts)),
        columns_(upload(queue, a.columns)),
        values_(upload(queue, a.values)) {}

  /// Queues y = A x.
  void multiply(shoal::Queue& queue, std::span<const double> x, std::span<double> y);

 private:
  shoal::Buffer<std::int32_t> starts_;
  shoal::Buffer<std::int32_t> columns_;
  shoal::Buffer<double> values_;
  std::optional<shoal::Queue> spare_queue_;
};

/// The bodies for GPUs, each in a file that needs its vendor's headers.
shoal::OperationPart with_cusparse(shoal::Queue& queue, std::optional<shoal::Queue>& spare,
                                   const Product& product);
extern "C" void block_jacobi_multiply(shoal::SyclContext& sycl, const Product& product);

}  // namespace block_jacobi
