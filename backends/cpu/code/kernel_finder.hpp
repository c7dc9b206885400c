#pragma once

#include "cpu/code/kernel_cache.hpp"
#include "cpu/multiply/driver.hpp"
#include "ops/lowering/operand.hpp"

#include <cstring>

namespace shoal::cpu {

/// Finds the machine code of one mode, on one thread and for the length of one share.
class KernelFinder {
 public:
  /// `saving` is what all the share's kernels would save. If that is 0, it finds none.
  KernelFinder(const KernelMode& mode, double saving)
      : mode_(mode),
        cache_(saving > 0 && can_generate(mode.style, mode.isa) ? KernelCache::current()
                                                                : nullptr) {
    if (cache_ == nullptr) {
      return;
    }
    const std::uint8_t tag = cache_->tag_for(mode, saving);
    tag_ = std::bit_cast<KernelCache::Key>(ops::CompactSizes{0, 0, 0, tag, {}})[0];
    cache_ = tag != 0 ? cache_ : nullptr;
  }
  KernelFinder(const KernelFinder&) = delete;
  KernelFinder& operator=(const KernelFinder&) = delete;
  ~KernelFinder() {
    if (cache_ != nullptr && unnoted_ > 0) {
      cache_->overflow(unnoted_);
    }
  }

  /// Null if it will find nothing.
  [[nodiscard]] KernelCache* cache() const { return cache_; }

  [[nodiscard]] ItemKernel find(const ops::CompactSizes& sizes) const {
    return cache_ != nullptr ? cache_->find(key_of(sizes)) : nullptr;
  }

  /// As `KernelCache::charge`, for sizes that have no kernel.
  bool charge(const ops::CompactSizes& sizes, const ops::Shape& shape, double saving) {
    return cache_ != nullptr && serves(shape) && cache_->charge(key_of(sizes), saving, unnoted_);
  }

  /// Finds the kernel, or makes it if `saving` completes its price.
  ItemKernel find_or_make(const ops::CompactSizes& sizes, const ops::Shape& shape, double saving) {
    if (const ItemKernel kernel = find(sizes); kernel != nullptr || !charge(sizes, shape, saving)) {
      return kernel;
    }
    // Pages that run cannot be added to. So shapes that are well on their way come along, and the
    // kernels of a list lie close together in few pages.
    cache_->generate_due(4, false);
    return find(sizes);
  }

 private:
  [[nodiscard]] KernelCache::Key key_of(const ops::CompactSizes& sizes) const {
    return {ops::read_entry<std::uint64_t>(&sizes, 0) | tag_,
            ops::read_entry<std::uint64_t>(&sizes, 1)};
  }

  // For the other shapes, the compiled kernels do their sums in another order.
  [[nodiscard]] bool serves(const ops::Shape& shape) const {
    return mode_.style.mirrored
               ? sums_with_mirror(shape.inputs.a, shape.inputs.b,
                                  shape.c_structure == math::Structure::hermitian,
                                  mode_.alpha != Scale::complex)
               : math::is_complex(mode_.style.type) || mode_.extra == KernelMode::Extra::products ||
                     !goes_by_dots(shape);
  }

  KernelMode mode_;
  KernelCache* cache_;
  std::uint64_t tag_ = 0;
  double unnoted_ = 0;  // added up here, since threads would contend for the cache's count
};

/// The room of kernels for items of no size above `largest`.
template <class T>
KernelScalars* take_room(Scratch::Frame& frame, const ops::CompactStyle& style, Index largest,
                         T alpha, T beta) {
  using Pair = std::array<detail::Real<T>, 2>;
  const auto fill = [](KernelScalars::Vector& vector, const Pair& pair) {
    for (std::size_t at = 0; at < vector.size(); at += sizeof pair) {
      std::memcpy(&vector[at], pair.data(), sizeof pair);
    }
  };
  auto* const room =
      reinterpret_cast<KernelScalars*>(frame.take<std::byte>(room_bytes(style, largest)));
  fill(room->alpha_real, {std::real(alpha), std::real(alpha)});
  fill(room->beta_real, {std::real(beta), std::real(beta)});
  if constexpr (detail::is_complex<T>) {
    fill(room->alpha_imaginary, {-alpha.imag(), alpha.imag()});
    fill(room->beta_imaginary, {-beta.imag(), beta.imag()});
  }
  return room;
}

}  // namespace shoal::cpu
