#pragma once

#include <shoal/error.hpp>
#include <shoal/index.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <array>
#include <complex>
#include <cstdint>

namespace shoal::python {

namespace nb = nanobind;

/// `int32` is for pivots and `info`.
enum class DType { float32, float64, complex64, complex128, int32 };

struct DTypeTraits {
  DType dtype;
  const char* name;
  Index size;
  Index alignment;
  nb::dlpack::dtype dlpack;
};

template <class T>
constexpr DTypeTraits traits_for(DType dtype, const char* name) {
  return {dtype, name, sizeof(T), alignof(T), nb::dtype<T>()};
}

inline constexpr std::array dtypes{
    traits_for<float>(DType::float32, "float32"), traits_for<double>(DType::float64, "float64"),
    traits_for<std::complex<float>>(DType::complex64, "complex64"),
    traits_for<std::complex<double>>(DType::complex128, "complex128"),
    traits_for<std::int32_t>(DType::int32, "int32")};

constexpr const DTypeTraits& traits(DType dtype) { return dtypes[static_cast<std::size_t>(dtype)]; }

constexpr bool is_complex(DType dtype) {
  return dtype == DType::complex64 || dtype == DType::complex128;
}

/// The type of its real part.
constexpr DType real_of(DType dtype) {
  return dtype == DType::complex64    ? DType::float32
         : dtype == DType::complex128 ? DType::float64
                                      : dtype;
}

/// Of the same kind, in double precision.
constexpr DType double_of(DType dtype) {
  return is_complex(dtype) ? DType::complex128 : DType::float64;
}

/// A real type takes the real part.
template <class T>
T narrowed(std::complex<double> value) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(value.real());
  } else {
    return static_cast<T>(value);
  }
}

/// Calls `body(T{})`, for a type that routines compute in.
template <class Body>
void with_element(DType dtype, const Body& body) {
  switch (dtype) {
    case DType::int32: throw Unsupported("no routine computes in int32");
    case DType::float32: return body(float{});
    case DType::float64: return body(double{});
    case DType::complex64: return body(std::complex<float>{});
    case DType::complex128: return body(std::complex<double>{});
  }
}

}  // namespace shoal::python
