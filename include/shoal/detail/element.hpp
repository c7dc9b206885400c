#pragma once

#include <shoal/half.hpp>

#include <complex>
#include <cstdint>
#include <type_traits>
#include <utility>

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

template <int ExponentBits>
struct ElementTraits<Float16<ExponentBits>> {
  static constexpr ElementType type = ExponentBits == 5 ? ElementType::f16 : ElementType::bf16;
};

/// What a batch can hold.
template <class T>
concept StoredElement = std::is_trivially_copyable_v<T> && std::in_range<std::uint32_t>(sizeof(T));

/// What BLAS computes in.
template <class T>
concept Element = requires { typename ElementTraits<std::remove_const_t<T>>::Real; };

template <class T>
inline constexpr ElementType element_type = ElementTraits<std::remove_const_t<T>>::type;

template <class T>
using Real = typename ElementTraits<std::remove_const_t<T>>::Real;

template <class T>
inline constexpr bool is_complex = false;
template <class R>
inline constexpr bool is_complex<std::complex<R>> = true;

/// Whether `convert` takes this pair of types.
template <class From, class To>
concept Converts = element_type<From> != ElementType::opaque &&
                   element_type<To> != ElementType::opaque && is_complex<From> == is_complex<To>;

}  // namespace shoal::detail
