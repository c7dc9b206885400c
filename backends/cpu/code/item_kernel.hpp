#pragma once

#include "cpu/code/executable.hpp"
#include "ops/blas/compact.hpp"

#include <array>
#include <cstddef>
#include <span>
#include <vector>

// Machine code for one level-3 item whose sizes and strides are all constants. It does the
// arithmetic of the compiled kernels in their order, so only the bits of a NaN can show which ran.
namespace shoal::cpu {

/// As much as a kernel knows of a scalar.
enum class Scale : std::uint8_t { zero, one, real, complex };

template <class T>
Scale scale_of(T value) {
  return value == T{0}           ? Scale::zero
         : value == T{1}         ? Scale::one
         : std::imag(value) == 0 ? Scale::real
                                 : Scale::complex;
}

/// All that a kernel is made for, but the sizes.
struct KernelMode {
  /// What it takes as its last argument.
  enum class Extra : std::uint8_t {
    nothing,
    /// The address of the number of products to sum. `a` and `b` are then lists of addresses.
    products,
    /// The addresses of A, B and C of a later item, which it fetches as it goes.
    ahead,
  };

  ops::CompactStyle style;
  Scale alpha = Scale::one;
  Scale beta = Scale::zero;
  Extra extra = Extra::nothing;
  Isa isa = Isa::avx2;

  friend bool operator==(const KernelMode&, const KernelMode&) = default;
};

/// A kernel's aligned scratch starts with this, and has `room_bytes` in all.
struct KernelScalars {
  using Vector = std::array<std::byte, 64>;

  // A real part fills its vector. An imaginary one is negated in the even places.
  Vector alpha_real;
  Vector alpha_imaginary;
  Vector beta_real;
  Vector beta_imaginary;
};

/// For items of no size above `largest`.
inline Index room_bytes(const ops::CompactStyle& style, Index largest) {
  constexpr Index vector = 64;
  const Index column = round_up(largest * math::size_of(style.type), vector) + vector;
  const bool copies =
      style.a_structure != math::Structure::general || style.by_rows[0] || style.by_rows[2];
  return Index{sizeof(KernelScalars)} + (copies ? 2 * column * (largest + 1) : 0);
}

/// Returns false, having written nothing, for a diagonal whose reciprocals would not do.
using ItemKernel = bool (*)(const void* a, const void* b, void* c, KernelScalars* room,
                            const void* extra);

/// Whether there are kernels for any item of this style.
inline bool can_generate(const ops::CompactStyle& style, Isa isa) {
  return has_generator(isa) &&
         !(math::is_complex(style.type) && math::is_triangular(style.a_structure));
}

struct KernelOrder {
  KernelMode mode;
  ops::CompactSizes sizes;
  Index entry = -1;  ///< Where its kernel starts in the code, once it is there.
};

/// One piece of code for as many of the orders as it takes to pass `most_bytes`.
std::vector<std::byte> generate(std::span<KernelOrder> orders, Index most_bytes);

}  // namespace shoal::cpu
