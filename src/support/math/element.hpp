#pragma once

#include <shoal/detail/element.hpp>
#include <shoal/error.hpp>
#include <shoal/index.hpp>

#include <complex>

namespace shoal::math {

using detail::ElementType;

/// Stands for the types that are no numbers, whatever their size.
struct Opaque {};

[[noreturn, gnu::cold]] inline void refuse_element_type() {
  throw DeviceError("internal error: an operation got an element type that it does not take");
}

/// The table of element types. It calls `visitor` with a zero of the C++ type that `type` stands
/// for, and with that type's name. All else that is known of a type follows from here.
template <class Visitor>
constexpr decltype(auto) visit_row(ElementType type, const Visitor& visitor) {
  switch (type) {
    case ElementType::f32: return visitor(float{}, "float");
    case ElementType::f64: return visitor(double{}, "double");
    case ElementType::c32: return visitor(std::complex<float>{}, "complex<float>");
    case ElementType::c64: return visitor(std::complex<double>{}, "complex<double>");
    case ElementType::f16: return visitor(half{}, "half");
    case ElementType::bf16: return visitor(bf16{}, "bf16");
    case ElementType::opaque: return visitor(Opaque{}, "opaque");
  }
  refuse_element_type();
}

/// Calls `visitor` with a zero of the C++ type that `type` stands for.
template <class Visitor>
constexpr decltype(auto) visit_stored(ElementType type, const Visitor& visitor) {
  return visit_row(type, [&](auto zero, const char* /*name*/) { return visitor(zero); });
}

/// The same for the four types that BLAS computes in. Any other is an error.
template <class Visitor>
constexpr decltype(auto) visit_element(ElementType type, const Visitor& visitor) {
  return visit_stored(type, [&]<class T>(T) -> decltype(visitor(float{})) {
    if constexpr (detail::Element<T>) {
      return visitor(T{});
    } else {
      refuse_element_type();
    }
  });
}

constexpr const char* name_of(ElementType type) {
  return visit_row(type, [](auto /*zero*/, const char* name) { return name; });
}

/// In bytes. An opaque type has none of its own.
constexpr Index size_of(ElementType type) {
  if (type == ElementType::opaque) {
    refuse_element_type();
  }
  return visit_stored(type, []<class T>(T) { return Index{sizeof(T)}; });
}

/// Whether BLAS computes in it.
constexpr bool is_element(ElementType type) {
  return visit_stored(type, []<class T>(T) { return detail::Element<T>; });
}

constexpr bool is_complex(ElementType type) {
  return visit_stored(type, []<class T>(T) { return detail::is_complex<T>; });
}

/// The bytes of a real number, or of each part of a complex one.
constexpr Index part_size(ElementType type) { return size_of(type) / (is_complex(type) ? 2 : 1); }

constexpr bool is_double(ElementType type) {
  return is_element(type) && part_size(type) == sizeof(double);
}

/// The type of the parts of one that BLAS computes in.
constexpr ElementType real_type(ElementType type) {
  return is_double(type) ? ElementType::f64 : ElementType::f32;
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

}  // namespace shoal::math
