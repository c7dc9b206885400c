#pragma once

#include <shoal/detail/element.hpp>
#include <shoal/index.hpp>

#include <complex>

namespace shoal::math {

using detail::ElementType;

constexpr bool is_complex(ElementType type) {
  return type == ElementType::c32 || type == ElementType::c64;
}

constexpr bool is_double(ElementType type) {
  return type == ElementType::f64 || type == ElementType::c64;
}

constexpr bool is_16_bit(ElementType type) {
  return type == ElementType::f16 || type == ElementType::bf16;
}

/// Calls `visitor` with a zero of the C++ type that `type` stands for, which is not of 16 bits.
template <class Visitor>
constexpr decltype(auto) visit_element(ElementType type, const Visitor& visitor) {
  switch (type) {
    case ElementType::f32: return visitor(float{});
    case ElementType::f64: return visitor(double{});
    case ElementType::c32: return visitor(std::complex<float>{});
    default: return visitor(std::complex<double>{});
  }
}

/// The same, for any type.
template <class Visitor>
constexpr decltype(auto) visit_stored(ElementType type, const Visitor& visitor) {
  return type == ElementType::f16    ? visitor(half{})
         : type == ElementType::bf16 ? visitor(bf16{})
                                     : visit_element(type, visitor);
}

constexpr Index size_of(ElementType type) {
  return visit_stored(type, [](auto zero) { return Index{sizeof zero}; });
}

constexpr const char* name_of(ElementType type) {
  switch (type) {
    case ElementType::f32: return "float";
    case ElementType::f64: return "double";
    case ElementType::c32: return "complex<float>";
    case ElementType::f16: return "half";
    case ElementType::bf16: return "bf16";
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

/// A real scalar scales the parts apart, so that a NaN or an infinity stays in its own.
template <class T>
T scaled(T scalar, T value) {
  return std::imag(scalar) == 0 ? value * std::real(scalar) : value * scalar;
}

/// Whether `convert` takes this pair of types.
template <class From, class To>
inline constexpr bool converts =
    detail::is_complex<From> ? detail::is_complex<To> : !detail::is_complex<To>;

}  // namespace shoal::math
