#pragma once

#include <cmath>
#include <complex>
#include <limits>
#include <type_traits>

// NOLINTBEGIN(readability-identifier-naming): the names are BLAS++'s
namespace blas {

using std::common_type_t;
using std::decay_t;
using std::imag;
using std::real;

template <class T>
struct is_complex : std::false_type {};
template <class R>
struct is_complex<std::complex<R>> : std::true_type {};
template <class T>
inline constexpr bool is_complex_v = is_complex<T>::value;

namespace internal {

template <class T>
struct Parts {
  using type = T;
  static constexpr bool two = false;
};
template <class R>
struct Parts<std::complex<R>> {
  using type = R;
  static constexpr bool two = true;
};

template <class A, class B, bool Complex = Parts<A>::two || Parts<B>::two>
struct Wider : std::common_type<A, B> {};
template <class A, class B>
struct Wider<A, B, true> {
  using type = std::complex<common_type_t<typename Parts<A>::type, typename Parts<B>::type>>;
};

}  // namespace internal

/// The type that holds a value of any of these: complex if one of them is.
template <class... Types>
struct scalar_type_traits;
template <class... Types>
using scalar_type = typename scalar_type_traits<Types...>::type;

template <class T>
struct scalar_type_traits<T> : std::decay<T> {};
template <class A, class B>
struct scalar_type_traits<A, B> : internal::Wider<decay_t<A>, decay_t<B>> {};
template <class A, class B, class C, class... Rest>
struct scalar_type_traits<A, B, C, Rest...> : scalar_type_traits<scalar_type<A, B>, C, Rest...> {};

/// The type that holds a part of any of these. Specialise it for a complex type of your own.
template <class... Types>
struct real_type_traits;
template <class... Types>
using real_type = typename real_type_traits<Types...>::real_t;
template <class... Types>
using complex_type = std::complex<real_type<Types...>>;

template <class T>
struct real_type_traits<T> {
  using real_t = typename internal::Parts<std::remove_cv_t<T>>::type;
};
template <class A, class B, class... Rest>
struct real_type_traits<A, B, Rest...> {
  using real_t = scalar_type<real_type<A>, real_type<B, Rest...>>;
};

/// Unlike `std::conj`, it keeps a real number real.
template <class T>
T conj(T x) {
  if constexpr (internal::Parts<T>::two) {
    return std::conj(x);
  } else {
    static_assert(!is_complex_v<T>, "shoal: give this complex type an overload of conj");
    return x;
  }
}

/// A real type drops `im`.
template <class T>
T make_scalar(real_type<T> re, [[maybe_unused]] real_type<T> im = 0) {
  if constexpr (std::is_same_v<std::remove_cv_t<T>, real_type<T>>) {
    return re;
  } else {
    return T{re, im};
  }
}

template <class T>
T max(T only) {
  return only;
}
template <class A, class B, class... Rest>
scalar_type<A, B, Rest...> max(A first, B second, Rest... rest) {
  const auto own = static_cast<scalar_type<A, B, Rest...>>(first);
  const auto others = static_cast<scalar_type<A, B, Rest...>>(blas::max(second, rest...));
  return own >= others ? own : others;
}

template <class T>
T min(T only) {
  return only;
}
template <class A, class B, class... Rest>
scalar_type<A, B, Rest...> min(A first, B second, Rest... rest) {
  const auto own = static_cast<scalar_type<A, B, Rest...>>(first);
  const auto others = static_cast<scalar_type<A, B, Rest...>>(blas::min(second, rest...));
  return own <= others ? own : others;
}

/// |re| + |im|.
template <class T>
T abs1(T x) {
  using std::abs;
  return abs(x);
}
template <class R>
R abs1(std::complex<R> x) {
  return abs1(x.real()) + abs1(x.imag());
}

template <class R>
int sgn(R x) {
  return x > R{0} ? 1 : x < R{0} ? -1 : 0;
}

template <class R>
R ulp() {
  return std::numeric_limits<R>::epsilon();
}

/// The range in which a number and its reciprocal are both normal.
template <class R>
R safe_min() {
  return std::numeric_limits<R>::min();
}
template <class R>
R safe_max() {
  return 1 / safe_min<R>();
}

/// The range in which squares can be added without scaling.
template <class R>
R root_min() {
  return std::sqrt(safe_min<R>() / ulp<R>());
}
template <class R>
R root_max() {
  return 1 / root_min<R>();
}

}  // namespace blas
// NOLINTEND(readability-identifier-naming)
