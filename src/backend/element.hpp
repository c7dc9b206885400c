#pragma once

#include <shoal/detail/element.hpp>
#include <shoal/index.hpp>

#include <complex>

namespace shoal::backend {

using detail::ElementType;

constexpr bool is_complex(ElementType type) {
  return type == ElementType::c32 || type == ElementType::c64;
}

/// Calls `visitor` with a zero of the C++ type that `type` stands for.
template <class Visitor>
constexpr decltype(auto) visit_element(ElementType type, const Visitor& visitor) {
  switch (type) {
    case ElementType::f32: return visitor(float{});
    case ElementType::f64: return visitor(double{});
    case ElementType::c32: return visitor(std::complex<float>{});
    case ElementType::c64: break;
  }
  return visitor(std::complex<double>{});
}

constexpr Index size_of(ElementType type) {
  return visit_element(type, [](auto zero) { return Index{sizeof zero}; });
}

constexpr const char* name_of(ElementType type) {
  switch (type) {
    case ElementType::f32: return "float";
    case ElementType::f64: return "double";
    case ElementType::c32: return "complex<float>";
    case ElementType::c64: break;
  }
  return "complex<double>";
}

/// Holds a value of any element type exactly.
using Number = std::complex<double>;

inline Number load_number(const void* address, ElementType type) {
  return visit_element(type, [&]<class T>(T) { return Number(*static_cast<const T*>(address)); });
}

template <class T>
T number_as(Number number) {
  if constexpr (detail::is_complex<T>) {
    return T(number);
  } else {
    return static_cast<T>(number.real());
  }
}

template <class T>
constexpr T conjugate_if(bool conjugate, T value) {
  if constexpr (detail::is_complex<T>) {
    return conjugate ? std::conj(value) : value;
  } else {
    return value;
  }
}

}  // namespace shoal::backend
