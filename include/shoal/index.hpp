#pragma once

#include <cstdint>
#include <type_traits>

namespace shoal {

/// Every size, stride and count. It counts elements, not bytes.
using Index = std::int64_t;

namespace detail {

template <class I>
concept IntegerLike =
    std::is_integral_v<I> || (std::is_enum_v<I> && std::is_convertible_v<I, Index>) ||
    (std::is_class_v<I> && std::is_integral_v<decltype(I::value)> &&
     std::is_convertible_v<I, Index>);

}  // namespace detail

/// A parameter that takes an `Index` from any integer type, inside braces too, with no warning.
class AnyIndex {
 public:
  /// An unsigned value past `Index`'s range becomes negative, which no size accepts.
  template <detail::IntegerLike I>
  constexpr AnyIndex(I value) noexcept : value_(static_cast<Index>(value)) {}

  /// The value.
  constexpr operator Index() const noexcept { return value_; }

 private:
  Index value_;
};

namespace detail {

// Views do their arithmetic before any routine has checked them, so it must not overflow.
constexpr Index wrapping_product(Index a, Index b) noexcept {
  return static_cast<Index>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
}

constexpr std::uint64_t magnitude(Index value) noexcept {
  const auto bits = static_cast<std::uint64_t>(value);
  return value < 0 ? ~bits + 1 : bits;
}

}  // namespace detail
}  // namespace shoal
