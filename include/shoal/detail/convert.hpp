#pragma once

#include <complex>
#include <type_traits>

namespace shoal::detail {

/// `static_cast`, but with no conversion warning from inside `std::complex`'s constructor either.
template <class To>
struct Convert {
  template <class From>
  static constexpr To from(const From& value) {
    return static_cast<To>(value);
  }
};

template <class R>
struct Convert<std::complex<R>> {
  template <class From>
  static constexpr std::complex<R> from(const From& value) {
    if constexpr (std::is_arithmetic_v<From>) {
      return {static_cast<R>(value), R{0}};
    } else {
      return {static_cast<R>(value.real()), static_cast<R>(value.imag())};
    }
  }
};

}  // namespace shoal::detail
