#pragma once

#include <shoal/index.hpp>

#include <complex>
#include <cstddef>
#include <cstring>
#include <span>
#include <vector>

#include "measure/operation.hpp"

namespace shoal::measure {

using Complex = std::complex<double>;

/// An array whose element type is chosen at run time, so that the code which makes and checks data
/// is compiled once. Elements come and go as `Complex`; a real array drops the imaginary part.
class HostArray {
 public:
  HostArray() = default;
  HostArray(Type type, Index size) : type_(type), bytes_(size * element_bytes(type)) {}

  [[nodiscard]] Index size() const { return std::ssize(bytes_) / element_bytes(type_); }
  [[nodiscard]] std::span<std::byte> bytes() { return bytes_; }
  [[nodiscard]] std::span<const std::byte> bytes() const { return bytes_; }

  [[nodiscard]] Complex get(Index i) const {
    return is_complex(type_) ? Complex{part(2 * i), part(2 * i + 1)} : Complex{part(i)};
  }

  void set(Index i, Complex value) {
    if (is_complex(type_)) {
      set_part(2 * i, value.real());
      set_part(2 * i + 1, value.imag());
    } else {
      set_part(i, value.real());
    }
  }

 private:
  template <class Real>
  [[nodiscard]] Real load(Index i) const {
    Real value{};
    std::memcpy(&value, &bytes_[i * sizeof(Real)], sizeof(Real));
    return value;
  }

  template <class Real>
  void store(Index i, Real value) {
    std::memcpy(&bytes_[i * sizeof(Real)], &value, sizeof(Real));
  }

  [[nodiscard]] double part(Index i) const {
    return is_single(type_) ? load<float>(i) : load<double>(i);
  }

  void set_part(Index i, double value) {
    if (is_single(type_)) {
      store(i, static_cast<float>(value));
    } else {
      store(i, value);
    }
  }

  Type type_ = Type::d;
  std::vector<std::byte> bytes_;
};

}  // namespace shoal::measure
