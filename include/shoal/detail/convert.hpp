#pragma once

#include <shoal/detail/export.hpp>
#include <shoal/detail/function.hpp>

#include <complex>
#include <type_traits>

namespace shoal::detail {

/// Calls it with rounding to nearest and with subnormals, whatever mode the thread is in.
SHOAL_API void in_standard_float_mode(FunctionRef<> function);

/// `static_cast`, but with no conversion warning from inside `std::complex`'s constructor either,
/// and with a result that does not depend on the thread's floating-point mode.
template <class To>
struct Convert {
  template <class From>
  static To from(const From& value) {
    if constexpr (std::is_floating_point_v<To> && std::is_arithmetic_v<From> &&
                  !std::is_same_v<From, To>) {
      if (!is_plainly_exact(value)) {
        To result{};
        in_standard_float_mode([&] { result = static_cast<To>(value); });
        return result;
      }
    }
    return static_cast<To>(value);
  }

 private:
  /// Spares the usual scalars, such as 1 and -0.5, the call.
  template <class From>
  static bool is_plainly_exact(From value) {
    if constexpr (std::is_integral_v<From>) {
      return static_cast<unsigned long long>(value) + 0x1000000U <= 0x2000000U &&
             (std::is_signed_v<From> || static_cast<long long>(value) >= 0);
    } else {
      return __builtin_constant_p(value) && static_cast<From>(static_cast<To>(value)) == value;
    }
  }
};

template <class R>
struct Convert<std::complex<R>> {
  template <class From>
  static std::complex<R> from(const From& value) {
    if constexpr (std::is_arithmetic_v<From>) {
      return {Convert<R>::from(value), R{0}};
    } else {
      return {Convert<R>::from(value.real()), Convert<R>::from(value.imag())};
    }
  }
};

}  // namespace shoal::detail
