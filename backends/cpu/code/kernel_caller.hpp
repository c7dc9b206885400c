#pragma once

#include "cpu/code/kernel_cache.hpp"
#include "cpu/multiply/driver.hpp"

#include <cstring>

namespace shoal::cpu {

/// Finds and calls the machine code of one mode, on one thread and for the length of one share.
template <class T>
class KernelCaller {
 public:
  /// No size is above `largest`. `saving` is what all the share's kernels would save.
  KernelCaller(Scratch& scratch, const ops::CompactStyle& style, Isa isa, T alpha, T beta,
               KernelMode::Extra extra, Index largest, double saving)
      : mode_{style, scale_of(alpha), scale_of(beta), extra, isa},
        cache_(can_generate(style, isa) ? KernelCache::current() : nullptr),
        tag_(cache_ != nullptr ? cache_->tag_for(mode_, saving) : std::uint8_t{0}),
        frame_(scratch) {
    if (tag_ == 0) {
      return;
    }
    room_ = reinterpret_cast<KernelScalars*>(frame_.take<std::byte>(room_bytes(style, largest)));
    spread(alpha, room_->alpha_real, room_->alpha_imaginary);
    spread(beta, room_->beta_real, room_->beta_imaginary);
  }

  [[nodiscard]] ItemKernel find(const ops::CompactSizes& sizes) const {
    return tag_ != 0 ? cache_->find(tagged(sizes)) : nullptr;
  }

  /// As `KernelCache::miss`.
  [[nodiscard]] ItemKernel miss(const ops::CompactSizes& sizes, const ops::Shape& shape,
                                double saving) const {
    return tag_ != 0 && serves(shape) ? cache_->miss(tagged(sizes), saving) : nullptr;
  }

  [[nodiscard]] KernelScalars* room() const { return room_; }

 private:
  [[nodiscard]] KernelCache::Key tagged(const ops::CompactSizes& sizes) const {
    auto key = std::bit_cast<KernelCache::Key>(sizes);
    key[0] |= std::bit_cast<KernelCache::Key>(ops::CompactSizes{0, 0, 0, tag_, {}})[0];
    return key;
  }

  // For the others, the compiled kernels do their sums in another order.
  [[nodiscard]] bool serves(const ops::Shape& shape) const {
    return mode_.style.mirrored
               ? sums_with_mirror(shape.inputs.a, shape.inputs.b,
                                  shape.c_structure == math::Structure::hermitian,
                                  mode_.alpha != Scale::complex)
               : detail::is_complex<T> || mode_.extra == KernelMode::Extra::products ||
                     !goes_by_dots(shape);
  }

  static void spread(T value, KernelScalars::Vector& real, KernelScalars::Vector& imaginary) {
    using Pair = std::array<detail::Real<T>, 2>;
    const auto fill = [](KernelScalars::Vector& vector, const Pair& pair) {
      for (std::size_t at = 0; at < vector.size(); at += sizeof pair) {
        std::memcpy(&vector[at], pair.data(), sizeof pair);
      }
    };
    fill(real, {std::real(value), std::real(value)});
    if constexpr (detail::is_complex<T>) {
      fill(imaginary, {-value.imag(), value.imag()});
    }
  }

  KernelMode mode_;
  KernelCache* cache_;
  std::uint8_t tag_;
  Scratch::Frame frame_;
  KernelScalars* room_ = nullptr;
};

}  // namespace shoal::cpu
