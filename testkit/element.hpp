#pragma once

#include <shoal/index.hpp>

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>
#include <string_view>
#include <type_traits>
#include <vector>

// Element types as run-time values, so that one body of code serves them all.
namespace shoal::testkit {

enum class Type { f32, f64, c32, c64, i32, i64 };
/// The types that the BLAS computes in.
inline constexpr std::array blas_types{Type::f32, Type::f64, Type::c32, Type::c64};

/// Holds any element exactly, except an integer beyond 2^53.
using Value = std::complex<double>;
using Bytes = std::vector<std::byte>;

template <class T>
using RealOf = decltype(std::real(T{}));

/// Calls `function` with a zero of the C++ type that `type` stands for.
template <class Function>
decltype(auto) with_type(Type type, Function function) {
  switch (type) {
    case Type::f32: return function(float{});
    case Type::f64: return function(double{});
    case Type::c32: return function(std::complex<float>{});
    case Type::c64: return function(std::complex<double>{});
    case Type::i32: return function(std::int32_t{});
    case Type::i64: return function(std::int64_t{});
  }
  throw std::logic_error("no such element type");
}

struct TypeFacts {
  const char* name;
  Index size;
  Type real;
};

constexpr TypeFacts facts_of(Type type) {
  switch (type) {
    case Type::f32: return {"f32", 4, type};
    case Type::f64: return {"f64", 8, type};
    case Type::c32: return {"c32", 8, Type::f32};
    case Type::c64: return {"c64", 16, Type::f64};
    case Type::i32: return {"i32", 4, type};
    case Type::i64: return {"i64", 8, type};
  }
  throw std::logic_error("no such element type");
}

constexpr std::string_view name(Type type) { return facts_of(type).name; }
constexpr Index size_of(Type type) { return facts_of(type).size; }
constexpr Type real_type(Type type) { return facts_of(type).real; }
constexpr bool is_complex(Type type) { return real_type(type) != type; }

/// The range and precision of a type's real part. An integer type has no roundoff.
struct Limits {
  double unit_roundoff;
  double smallest_normal;
  double largest;
};

Limits limits(Type type);

template <class T>
Value value_of(T element) {
  if constexpr (std::is_convertible_v<T, double>) {
    return static_cast<double>(element);
  } else {
    return element;
  }
}

template <class T>
Value load_as(const std::byte* from) {
  T element;
  std::memcpy(&element, from, sizeof element);
  return value_of(element);
}

/// Rounds to `T`. A real type drops the imaginary part.
template <class T>
void store_as(std::byte* to, Value value) {
  T element;
  if constexpr (std::is_convertible_v<T, double>) {
    element = static_cast<T>(value.real());
  } else {
    element = static_cast<T>(value);
  }
  std::memcpy(to, &element, sizeof element);
}

Value load(Type type, const std::byte* from);
void store(Type type, std::byte* to, Value value);

/// The value that `store` would keep.
Value rounded(Type type, Value value);

/// Fills memory with signalling NaNs. Reading one spoils a result; and since arithmetic turns it
/// into a quiet NaN, so does a stray `c += x` change its bytes. An integer gets a large number.
void poison(Type type, std::span<std::byte> memory);

/// As `==`, which for vectors of bytes takes them one at a time.
bool same_bytes(const Bytes& left, const Bytes& right);

}  // namespace shoal::testkit
