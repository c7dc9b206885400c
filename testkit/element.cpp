#include "testkit/element.hpp"

#include <cstring>
#include <limits>

namespace shoal::testkit {

Limits limits(Type type) {
  return with_type(real_type(type), []<class T>(T) -> Limits {
    using Traits = std::numeric_limits<T>;
    return {value_of(Traits::epsilon()).real() / 2, value_of(Traits::min()).real(),
            value_of(Traits::max()).real()};
  });
}

Value load(Type type, const std::byte* from) {
  return with_type(type, [from]<class T>(T) { return load_as<T>(from); });
}

void store(Type type, std::byte* to, Value value) {
  with_type(type, [to, value]<class T>(T) { store_as<T>(to, value); });
}

Value rounded(Type type, Value value) {
  std::array<std::byte, sizeof(Value)> element{};
  store(type, element.data(), value);
  return load(type, element.data());
}

void poison(Type type, std::span<std::byte> memory) {
  with_type(real_type(type), [memory]<class T>(T) {
    using Traits = std::numeric_limits<T>;
    const T bad = Traits::has_signaling_NaN ? Traits::signaling_NaN() : Traits::max();
    for (std::size_t at = 0; at < memory.size(); at += sizeof bad) {
      std::memcpy(&memory[at], &bad, sizeof bad);
    }
  });
}

bool same_bytes(const Bytes& left, const Bytes& right) {
  return left.size() == right.size() &&
         (left.empty() || std::memcmp(left.data(), right.data(), left.size()) == 0);
}

}  // namespace shoal::testkit
