#pragma once

#include <shoal/blaspp.hpp>
#include <shoal/buffer.hpp>

#include <complex>
#include <functional>
#include <vector>

// A test-only BLAS over <shoal/blaspp.hpp>: each call takes its arrays to the device and back.
namespace shoal::netlib {

namespace blas = shoal::blaspp;

using Complex32 = std::complex<float>;
using Complex64 = std::complex<double>;

/// One call's arrays on the device. Inputs come back too, since the programs check that they have
/// not changed.
class Arrays {
 public:
  /// Runs `call` for the routine `symbol`.
  static void serve(const char* symbol, const std::function<void(Arrays&)>& call);
  /// The same, but a bad argument goes to the program's error handler, with its place among the
  /// space-separated `parameters`.
  static void serve(const char* symbol, const char* parameters,
                    const std::function<void(Arrays&)>& call);

  static blas::Queue& queue();

  template <class T>
  T* vector(T* host, int n, int inc = 1) {
    return static_cast<T*>(on_device(host, n > 0 ? (1 + (n - 1) * std::abs(inc)) * sizeof(T) : 0));
  }

  template <class T>
  T* matrix(T* host, bool by_columns, int rows, int cols, int ld) {
    return vector(host, rows > 0 && cols > 0
                            ? (by_columns ? rows + (cols - 1) * ld : cols + (rows - 1) * ld)
                            : 0);
  }

 private:
  void* on_device(const void* host, std::size_t bytes);

  bool only_checking_ = false;
  std::vector<std::pair<std::byte*, Buffer<std::byte>>> arrays_;
};

}  // namespace shoal::netlib
