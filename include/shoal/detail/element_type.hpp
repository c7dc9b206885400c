#pragma once

#include <complex>
#include <cstdint>
#include <type_traits>

// <blas.hh> includes this, so it is C++17.
namespace shoal::detail {

/// An element type, once the templates of the public API have erased it. Any type that Shoal
/// does not know as a number is `opaque`, and is only ever moved.
enum class ElementType : std::uint8_t { f32, f64, c32, c64, f16, bf16, opaque };

template <class T>
struct ElementTraits {
  static constexpr ElementType type = ElementType::opaque;
};
template <>
struct ElementTraits<float> {
  using Real = float;
  static constexpr ElementType type = ElementType::f32;
};
template <>
struct ElementTraits<double> {
  using Real = double;
  static constexpr ElementType type = ElementType::f64;
};
template <>
struct ElementTraits<std::complex<float>> {
  using Real = float;
  static constexpr ElementType type = ElementType::c32;
};
template <>
struct ElementTraits<std::complex<double>> {
  using Real = double;
  static constexpr ElementType type = ElementType::c64;
};

template <class T>
inline constexpr ElementType element_type = ElementTraits<std::remove_const_t<T>>::type;

}  // namespace shoal::detail
