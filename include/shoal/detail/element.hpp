#pragma once

#include <shoal/detail/element_type.hpp>
#include <shoal/half.hpp>

#include <complex>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace shoal::detail {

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
