#pragma once

#include "support/arithmetic.hpp"

#include <shoal/detail/operand.hpp>
#include <shoal/index.hpp>

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

namespace shoal::ops {

using detail::Repeat;

/// The address of element (0, 0) of each of a sequence of matrices. They are evenly spaced, nested
/// or listed, and only a list takes space for each.
struct Addresses {
  void* base = nullptr;
  Index stride = 0;  ///< In bytes. If they are nested, it is that of the fastest level.
  std::vector<void*> list = {};
  std::vector<Repeat> levels = {};  ///< None, or at least two: in bytes, and fastest first.

  /// Makes them those of a strided batch, whose strides count elements of `size` bytes. Levels that
  /// continue each other become one.
  void space(void* first, std::span<const Repeat> given, Index size) {
    base = first;
    Repeat last{0, 1};
    for (const Repeat& level : given) {
      const Index step = detail::wrapping_product(level.stride, size);
      if (last.count == 1) {
        last = {step, level.count};
      } else if (level.count == 1 || step == detail::wrapping_product(last.stride, last.count)) {
        last.count *= level.count;
      } else {
        levels.push_back(last);
        last = {step, level.count};
      }
    }
    if (is_nested()) {
      levels.push_back(last);
    }
    stride = is_nested() ? levels.front().stride : last.stride;
  }

  [[nodiscard]] bool is_listed() const { return !list.empty(); }
  [[nodiscard]] bool is_nested() const { return !levels.empty(); }
  [[nodiscard]] bool is_even() const { return !is_listed() && !is_nested(); }

  void* operator[](Index i) const {
    return is_listed()   ? list[i]
           : is_nested() ? nested_at(i)
                         : displaced(base, detail::wrapping_product(i, stride));
  }

  /// How many of the items [first, end) follow each other at `stride`, from the first on.
  [[nodiscard]] Index evenly_spaced(Index first, Index end) const {
    return is_listed()   ? 1
           : is_nested() ? std::min(end - first, levels[0].count - first % levels[0].count)
                         : end - first;
  }

  /// Writes out the addresses of `count` items: `first`, `first + step`, and so on.
  template <class T>
  void write_out(Index first, Index count, T** out, Index step = 1) const {
    if (is_listed()) {
      for (Index r = 0; r < count; ++r) {
        out[r] = static_cast<T*>(list[first + r * step]);
      }
      return;
    }
    const Index bytes = detail::wrapping_product(stride, step);
    for (const Index end = first + count * step; first < end;) {
      void* address = (*this)[first];
      for (const Index last = first + evenly_spaced(first, end); first < last; first += step) {
        *out++ = static_cast<T*>(address);
        address = displaced(address, bytes);
      }
    }
  }

  /// The widest word, of at most 8 bytes, in which elements of `size` bytes can be moved here.
  [[nodiscard]] Index word_for(Index size) const {
    std::uintptr_t bits = address_of(base) | static_cast<std::uintptr_t>(size) | 8U;
    for (const void* address : list) {
      bits |= address_of(address);
    }
    return Index{1} << std::countr_zero(bits);
  }

  friend bool operator==(const Addresses&, const Addresses&) = default;

 private:
  [[nodiscard, gnu::noinline]] void* nested_at(Index i) const {
    void* address = base;
    for (const Repeat& level : std::span(levels).first(levels.size() - 1)) {
      address = displaced(address, detail::wrapping_product(i % level.count, level.stride));
      i /= level.count;
    }
    return displaced(address, detail::wrapping_product(i, levels.back().stride));
  }
};

}  // namespace shoal::ops
