#include "validation/element.hpp"

#include <cstring>
#include <limits>
#include <type_traits>

namespace shoal::validation {
namespace {

template <class Real>
Limits limits_of() {
  using Traits = std::numeric_limits<Real>;
  return {Traits::epsilon() / 2, Traits::min(), Traits::max()};
}

template <class Real>
void poison_as(std::span<std::byte> memory) {
  static constexpr Real nan = std::numeric_limits<Real>::signaling_NaN();
  for (std::size_t at = 0; at < memory.size(); at += sizeof nan) {
    std::memcpy(&memory[at], &nan, sizeof nan);
  }
}

}  // namespace

Limits limits(Type type) {
  return real_type(type) == Type::f32 ? limits_of<float>() : limits_of<double>();
}

std::string_view name(Type type) {
  constexpr std::array names{"f32", "f64", "c32", "c64"};
  return names.at(static_cast<std::size_t>(type));
}

Value load(Type type, const std::byte* from) {
  return with_type(type, [from](auto element) {
    std::memcpy(&element, from, sizeof element);
    return Value(element);
  });
}

void store(Type type, std::byte* to, Value value) {
  with_type(type, [to, value]<class T>(T element) {
    if constexpr (std::is_floating_point_v<T>) {
      element = static_cast<T>(value.real());
    } else {
      element = static_cast<T>(value);
    }
    std::memcpy(to, &element, sizeof element);
  });
}

Value rounded(Type type, Value value) {
  std::array<std::byte, sizeof(Value)> element{};
  store(type, element.data(), value);
  return load(type, element.data());
}

void poison(Type type, std::span<std::byte> memory) {
  if (real_type(type) == Type::f32) {
    poison_as<float>(memory);
  } else {
    poison_as<double>(memory);
  }
}

}  // namespace shoal::validation
