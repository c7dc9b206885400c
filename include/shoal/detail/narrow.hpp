#pragma once

#include <cstdint>

/// Marks what the kernels of CUDA and HIP may call too. SYCL needs no mark.
#if defined(__CUDACC__) || defined(__HIP__)
#define SHOAL_HOST_DEVICE __attribute__((host, device))
#else
#define SHOAL_HOST_DEVICE
#endif

// Casts to and from the 16-bit formats. They are integer arithmetic, so that no rounding mode,
// flush setting or device changes a result, and have no branch, so that loops over them vectorise.
namespace shoal::detail {

/// An IEEE binary format.
template <class Word, int ExponentBits>
struct Format {
  using Bits = Word;
  static constexpr int width = 8 * sizeof(Bits);
  static constexpr int fraction = width - 1 - ExponentBits;
  static constexpr int bias = (1 << (ExponentBits - 1)) - 1;
  static constexpr Bits infinity = ((Bits{1} << ExponentBits) - 1) << fraction;
};

/// The nearest value of format `To`, ties to even. A NaN keeps its sign and becomes quiet.
template <class To, class From>
SHOAL_HOST_DEVICE constexpr std::uint16_t narrow_bits(typename From::Bits bits) noexcept {
  using Bits = typename From::Bits;
  constexpr Bits one = 1;
  constexpr Bits dropped = From::fraction - To::fraction;
  constexpr Bits least_normal = From::bias - To::bias + 1;  // as an exponent field of `From`
  constexpr Bits most_denormal = To::fraction + 2;          // from there on all rounds to 0
  const Bits magnitude = bits & ((one << (From::width - 1)) - 1);
  const Bits field = magnitude >> From::fraction;

  // A subnormal result gives up all of its exponent but the hidden bit, and is shifted further.
  const Bits exponent = field > least_normal ? least_normal : field > one ? field : one;
  const Bits denormal = least_normal - exponent;
  const Bits shift = dropped + (denormal < most_denormal ? denormal : most_denormal);
  const Bits value = magnitude - ((exponent - 1) << From::fraction);
  const Bits rounded = (((value - 1 + ((value >> shift) & one)) + (one << (shift - 1))) >> shift);

  constexpr Bits infinity = To::infinity;
  constexpr Bits quiet = one << (To::fraction - 1);
  const Bits nan = infinity | quiet | ((magnitude >> dropped) & (quiet - 1));
  const Bits result = magnitude > From::infinity ? nan : rounded < infinity ? rounded : infinity;
  return static_cast<std::uint16_t>(result | ((bits >> (From::width - 16)) & 0x8000U));
}

template <class To>
SHOAL_HOST_DEVICE constexpr std::uint16_t narrow(float value) noexcept {
  return narrow_bits<To, Format<std::uint32_t, 8>>(__builtin_bit_cast(std::uint32_t, value));
}

/// It rounds once: going through `float` would round twice.
template <class To>
SHOAL_HOST_DEVICE constexpr std::uint16_t narrow(double value) noexcept {
  return narrow_bits<To, Format<std::uint64_t, 11>>(__builtin_bit_cast(std::uint64_t, value));
}

/// Exact.
template <class From>
SHOAL_HOST_DEVICE constexpr float widen(std::uint32_t bits) noexcept {
  if constexpr (From::bias == 127) {
    return __builtin_bit_cast(float, bits << 16U);
  } else {
    const std::uint32_t magnitude = bits & 0x7fffU;
    const auto subnormal = __builtin_bit_cast(
        std::uint32_t, static_cast<float>(static_cast<int>(magnitude)) * 0x1p-24F);
    const std::uint32_t rebias = magnitude >= From::infinity ? 255U - 31U : 127U - 15U;
    const std::uint32_t normal = (magnitude << 13U) + (rebias << 23U);
    const std::uint32_t is_subnormal = magnitude < 0x400U ? ~0U : 0U;
    return __builtin_bit_cast(
        float, (subnormal & is_subnormal) | (normal & ~is_subnormal) | ((bits & 0x8000U) << 16U));
  }
}

}  // namespace shoal::detail
