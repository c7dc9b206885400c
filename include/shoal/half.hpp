#pragma once

#include <shoal/detail/narrow.hpp>

#include <cstdint>
#include <limits>
#include <type_traits>

namespace shoal {

/// A 16-bit floating-point number, for storage: `half` or `bf16`. Arithmetic and comparisons go
/// through `float`.
template <int ExponentBits>
class Float16 {
  using Format = detail::Format<std::uint16_t, ExponentBits>;

 public:
  /// Not initialised, like a `float`; with empty braces, 0.
  Float16() = default;

  /// The nearest value, ties to even. What is too large becomes infinite.
  template <class Number>
    requires std::is_arithmetic_v<Number>
  SHOAL_HOST_DEVICE constexpr explicit Float16(Number value) noexcept
      : bits_(detail::narrow<Format>(
            static_cast<std::conditional_t<std::is_same_v<Number, float>, float, double>>(value))) {
  }

  /// The nearest value to one of the other format.
  template <int Other>
  SHOAL_HOST_DEVICE constexpr explicit Float16(Float16<Other> value) noexcept
      : Float16(static_cast<float>(value)) {}

  /// The same value, exactly.
  SHOAL_HOST_DEVICE constexpr operator float() const noexcept {
    return detail::widen<Format>(bits_);
  }

  /// The number with this encoding.
  SHOAL_HOST_DEVICE static constexpr Float16 from_bits(std::uint16_t bits) noexcept {
    Float16 number{};
    number.bits_ = bits;
    return number;
  }

  /// Its encoding.
  [[nodiscard]] SHOAL_HOST_DEVICE constexpr std::uint16_t bits() const noexcept { return bits_; }

 private:
  std::uint16_t bits_;
};

// NOLINTBEGIN(readability-identifier-naming): they are named like float

/// IEEE binary16: 11 bits of precision, up to 65504. Laid out like CUDA's `__half`.
using half = Float16<5>;
/// bfloat16: 8 bits of precision, with the range of `float`. Laid out like `__nv_bfloat16`.
using bf16 = Float16<8>;

}  // namespace shoal

/// The limits of `half` and `bf16`.
template <int ExponentBits>
// NOLINTNEXTLINE(cert-dcl58-cpp): a specialisation for our own type
class std::numeric_limits<shoal::Float16<ExponentBits>> : public std::numeric_limits<float> {
  using Number = shoal::Float16<ExponentBits>;
  using Format = shoal::detail::Format<std::uint16_t, ExponentBits>;

  static constexpr Number of(int bits) {
    return Number::from_bits(static_cast<std::uint16_t>(bits));
  }
  static constexpr Number two_to(int power) {
    return of((Format::bias + power) << Format::fraction);
  }

 public:
  /// @{
  /// As for any floating-point type.
  static constexpr bool is_iec559 = ExponentBits == 5;
  static constexpr int digits = Format::fraction + 1;
  static constexpr int digits10 = Format::fraction * 30103 / 100000;
  static constexpr int max_digits10 = 2 + digits * 30103 / 100000;
  static constexpr int min_exponent = 2 - Format::bias;
  static constexpr int max_exponent = Format::bias + 1;
  static constexpr int min_exponent10 = (min_exponent - 1) * 30103 / 100000;
  static constexpr int max_exponent10 = max_exponent * 30103 / 100000;

  static constexpr Number min() noexcept { return two_to(min_exponent - 1); }
  static constexpr Number max() noexcept { return of(Format::infinity - 1); }
  static constexpr Number lowest() noexcept { return of(0x8000 | (Format::infinity - 1)); }
  static constexpr Number epsilon() noexcept { return two_to(-Format::fraction); }
  static constexpr Number round_error() noexcept { return two_to(-1); }
  static constexpr Number infinity() noexcept { return of(Format::infinity); }
  static constexpr Number quiet_NaN() noexcept { return of(0x7fff); }
  static constexpr Number signaling_NaN() noexcept { return of(Format::infinity | 1); }
  static constexpr Number denorm_min() noexcept { return of(1); }
  /// @}
};

// NOLINTEND(readability-identifier-naming)
