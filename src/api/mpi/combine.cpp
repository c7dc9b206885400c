// The reductions that are not left to MPI.

#include "support/host/platform.hpp"

#include <shoal/detail/mpi_calls.hpp>

#include <algorithm>
#include <cmath>

namespace shoal::detail::mpi {
namespace {

// Integers wrap round, and a NaN wins over any number.
template <class T>
void combine_as(Reduction reduction, const void* from, void* into, int count) {
  using Wide =
      std::conditional_t<std::is_integral_v<T>,
                         std::conditional_t<sizeof(T) == 8, std::uint64_t, unsigned>, float>;
  const auto each = [&](auto operation) {
    std::transform(static_cast<const T*>(from), static_cast<const T*>(from) + count,
                   static_cast<T*>(into), static_cast<T*>(into), operation);
  };
  const auto is_nan = [](T a) {
    return !std::is_integral_v<T> && std::isnan(static_cast<float>(a));
  };
  switch (reduction) {
    case Reduction::sum:
      return each(
          [](T a, T b) { return static_cast<T>(static_cast<Wide>(a) + static_cast<Wide>(b)); });
    case Reduction::product:
      return each(
          [](T a, T b) { return static_cast<T>(static_cast<Wide>(a) * static_cast<Wide>(b)); });
    case Reduction::min: return each([&](T a, T b) { return is_nan(a) || a < b ? a : b; });
    case Reduction::max: return each([&](T a, T b) { return is_nan(a) || a > b ? a : b; });
  }
}

}  // namespace

void combine(Number number, Reduction reduction, const void* from, void* into, int count) noexcept {
  const platform::StandardFloatMode float_mode;
  switch (number) {
    case Number::i8: return combine_as<std::int8_t>(reduction, from, into, count);
    case Number::u8: return combine_as<std::uint8_t>(reduction, from, into, count);
    case Number::i16: return combine_as<std::int16_t>(reduction, from, into, count);
    case Number::u16: return combine_as<std::uint16_t>(reduction, from, into, count);
    case Number::u32: return combine_as<std::uint32_t>(reduction, from, into, count);
    case Number::u64: return combine_as<std::uint64_t>(reduction, from, into, count);
    case Number::f16: return combine_as<half>(reduction, from, into, count);
    case Number::bf16: return combine_as<shoal::bf16>(reduction, from, into, count);
    case Number::i32:
    case Number::i64:
    case Number::f32:
    case Number::f64: break;  // MPI reduces these itself
  }
}

}  // namespace shoal::detail::mpi
