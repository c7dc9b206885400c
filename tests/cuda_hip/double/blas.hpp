#pragma once

#include "double.hpp"
#include "support/math/element.hpp"

#include <array>

// What the doubles of cuBLAS and rocBLAS share.
namespace shoal::SHOAL_VENDOR {

using cuda_hip::Turn;
using gpu_double::broken;
using math::ElementType;
using math::Number;

struct Handle {
  cudaStream_t stream = nullptr;
  bool is_solver = false;
};

/// A column-major matrix, after its `op`.
struct Argument {
  const void* data;
  int ld;
  ElementType type;
  Turn op = Turn::none;

  void check(int rows, int cols) const {
    gpu_double::require_on_device(data);
    if (rows <= 0 || cols <= 0 || ld < (op == Turn::none ? rows : cols) ||
        reinterpret_cast<std::uintptr_t>(data) % math::size_of(type) != 0) {
      broken("BLAS was given an empty matrix, a short leading dimension or an unaligned one");
    }
  }
  [[nodiscard]] char* at(Index i, Index j) const {
    return static_cast<char*>(const_cast<void*>(data)) +
           (op == Turn::none ? i + j * ld : j + i * ld) * math::size_of(type);
  }
  Number operator()(int i, int j) const {
    return math::conjugate_if(op == Turn::adjoint, math::load_number(at(i, j), type));
  }
  void set(int i, int j, Number value) const {
    math::visit_element(
        type, [&]<class T>(T) { *reinterpret_cast<T*>(at(i, j)) = math::number_as<T>(value); });
  }
};

/// A batch becomes the third dimension of a grid.
inline int admit(int count) {
  if (count > 65535) {
    broken("BLAS was given more items than a grid has layers");
  }
  return gpu_double::status_of_blas_call();
}

// `place(i)` gives item i's three addresses when the work runs, since a list of them is on the
// device.
template <class Place>
void enqueue_products(Handle* handle, Turn op_a, Turn op_b, int m, int n, int k, const void* alpha,
                      int lda, int ldb, const void* beta, int ldc, ElementType type, int count,
                      Place place) {
  gpu_double::enqueue(handle->stream, [=, scale = math::load_number(alpha, type),
                                       keep = math::load_number(beta, type)] {
    for (int item = 0; item < count; ++item) {
      const std::array<const void*, 3> data = place(item);
      const Argument a{data[0], lda, type, op_a}, b{data[1], ldb, type, op_b},
          c{data[2], ldc, type};
      a.check(m, k);
      b.check(k, n);
      c.check(m, n);
      for (int j = 0; j < n; ++j) {
        for (int i = 0; i < m; ++i) {
          Number sum = 0;
          for (int p = 0; p < k; ++p) {
            sum += a(i, p) * b(p, j);
          }
          c.set(i, j, scale * sum + (keep == 0.0 ? 0 : keep * c(i, j)));
        }
      }
    }
  });
}

template <class Place>
int multiply(Handle* handle, Turn op_a, Turn op_b, int m, int n, int k, const void* alpha, int lda,
             int ldb, const void* beta, int ldc, ElementType type, int count, Place place) {
  const int status = admit(count);
  if (status == 0) {
    enqueue_products(handle, op_a, op_b, m, n, k, alpha, lda, ldb, beta, ldc, type, count, place);
  }
  return status;
}

using List = const void* const*;

inline auto from_lists(List a, List b, List c) {
  gpu_double::require_on_device(a);
  return [=](int i) { return std::array{a[i], b[i], c[i]}; };
}

inline int create(Handle** handle) {
  gpu_double::require_libraries();
  return gpu_double::count("a new handle"), *handle = new Handle, 0;
}
inline int bind_stream(Handle* handle, cudaStream_t stream) {
  gpu_double::require_libraries();
  if (device_type == DeviceType::hip) {  // rocBLAS asks whether the old one is being captured
    gpu_double::require_stream(handle->stream);
  }
  return handle->stream = stream, 0;
}
inline int set_mode(Handle* /*handle*/, int mode) { return mode; }  // each default is 0

template <class Function>
std::pair<const std::string, void*> entry(const std::string& symbol, Function* function) {
  return {symbol, reinterpret_cast<void*>(function)};
}

}  // namespace shoal::SHOAL_VENDOR
