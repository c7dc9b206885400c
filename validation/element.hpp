#pragma once

#include <shoal/index.hpp>

#include <array>
#include <complex>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

// Element types as run-time values, so that one body of code serves all four.
namespace shoal::validation {

enum class Type { f32, f64, c32, c64 };
inline constexpr std::array all_types{Type::f32, Type::f64, Type::c32, Type::c64};

/// Holds an element of any type exactly.
using Value = std::complex<double>;
using Bytes = std::vector<std::byte>;

constexpr bool is_complex(Type type) { return type == Type::c32 || type == Type::c64; }

constexpr Type real_type(Type type) {
  return type == Type::f32 || type == Type::c32 ? Type::f32 : Type::f64;
}

constexpr Index size_of(Type type) {
  const Index part = real_type(type) == Type::f32 ? 4 : 8;
  return is_complex(type) ? 2 * part : part;
}

/// Calls `function` with a zero of the C++ type that `type` stands for.
template <class Function>
decltype(auto) with_type(Type type, Function function) {
  switch (type) {
    case Type::f32: return function(float{});
    case Type::f64: return function(double{});
    case Type::c32: return function(std::complex<float>{});
    case Type::c64: break;
  }
  return function(std::complex<double>{});
}

/// The range and precision of a type's real part.
struct Limits {
  double unit_roundoff;
  double smallest_normal;
  double largest;
};

Limits limits(Type type);

/// "f32", "f64", "c32" or "c64".
std::string_view name(Type type);

Value load(Type type, const std::byte* from);

/// Rounds to `type`. A real type drops the imaginary part.
void store(Type type, std::byte* to, Value value);

/// The value that `store` would keep.
Value rounded(Type type, Value value);

/// Fills memory with signalling NaNs. Reading one spoils a result; and since arithmetic turns it
/// into a quiet NaN, so does a stray `c += x` change its bytes.
void poison(Type type, std::span<std::byte> memory);

}  // namespace shoal::validation
