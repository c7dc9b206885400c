#pragma once

#include "ops/rare_list.hpp"
#include "support/arithmetic.hpp"

#include <shoal/detail/operand.hpp>
#include <shoal/index.hpp>

#include <algorithm>
#include <bit>
#include <span>
#include <utility>
#include <vector>

namespace shoal::ops {

using detail::Repeat;

/// The address of element (0, 0) of each of a sequence of matrices. They are evenly spaced, nested
/// or listed, and only a list takes space for each.
struct Addresses {
  void* base = nullptr;
  Index stride = 0;  ///< In bytes. If they are nested, it is that of the fastest level.
  std::vector<void*> list = {};
  RareList<Repeat> levels = {};  ///< None, or at least two: in bytes, and fastest first.

  /// Makes them those of a strided batch, whose strides count elements of `size` bytes. Levels that
  /// continue each other become one.
  void space(void* first, std::span<const Repeat> given, Index size) {
    base = first;
    std::vector<Repeat> inner;
    Repeat last{0, 1};
    for (const Repeat& level : given) {
      const Index step = detail::wrapping_product(level.stride, size);
      if (last.count == 1) {
        last = {step, level.count};
      } else if (level.count == 1 || step == detail::wrapping_product(last.stride, last.count)) {
        last.count *= level.count;
      } else {
        inner.push_back(last);
        last = {step, level.count};
      }
    }
    stride = inner.empty() ? last.stride : inner.front().stride;
    if (!inner.empty()) {
      inner.push_back(last);
      levels = std::move(inner);
    }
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
    if (is_nested()) {
      write_out_nested(first, count, out, step);
      return;
    }
    void* address = (*this)[first];
    for (Index r = 0, bytes = detail::wrapping_product(stride, step); r < count; ++r) {
      out[r] = static_cast<T*>(std::exchange(address, displaced(address, bytes)));
    }
  }

  /// Those of `count` items from `first` on.
  [[nodiscard]] Addresses part(Index first, Index count) const {
    if (evenly_spaced(first, first + count) == count) {
      return {(*this)[first], stride};
    }
    Addresses listed{nullptr, 0, std::vector<void*>(count)};
    write_out(first, count, listed.list.data());
    return listed;
  }

  void displace(Index bytes) {
    base = displaced(base, bytes);
    for (void*& address : list) {
      address = displaced(address, bytes);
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
  // Item i of those that the levels from `from` on describe.
  [[nodiscard]] void* nested_at(Index i, std::size_t from = 0) const {
    void* address = base;
    for (; from + 1 < levels.size(); ++from) {
      const auto [bytes, count] = levels[from];
      address = displaced(address, detail::wrapping_product(i % count, bytes));
      i /= count;
    }
    return displaced(address, detail::wrapping_product(i, levels[from].stride));
  }

  // The slowest level that changes among these items repeats the pattern of the faster ones.
  template <class T>
  [[gnu::noinline]] void write_out_nested(Index first, Index count, T** out, Index step) const {
    Index period = 1;
    std::size_t level = 0;
    for (const Index reach = (count - 1) * step; level + 1 < levels.size(); ++level) {
      const Index wider = period * levels[level].count;
      if (first % wider + reach < wider) {
        break;
      }
      period = wider;
    }
    count_through_levels(first, std::min(count, period), out, step);
    Index bytes = detail::wrapping_product(levels[level].stride, step);
    for (; period < count; period *= 2, bytes = detail::wrapping_product(bytes, 2)) {
      std::transform(out, out + std::min(period, count - period), out + period,
                     [bytes](T* address) { return static_cast<T*>(displaced(address, bytes)); });
    }
  }

  // It counts through the two fastest levels, and so seldom divides.
  template <class T>
  void count_through_levels(Index first, Index count, T** out, Index step) const {
    const auto [bytes, length] = levels[0];
    const auto [row_bytes, rows] = levels[1];
    Index outer = first / length;
    Index row = outer % rows;
    void* start = nested_at(outer, 1);
    for (Index r = 0, inner = first % length; r < count; ++r, inner += step) {
      for (; inner >= length; inner -= length) {
        ++outer;
        row = row + 1 < rows ? row + 1 : 0;
        start = row > 0 ? displaced(start, row_bytes) : nested_at(outer, 1);
      }
      out[r] = static_cast<T*>(displaced(start, detail::wrapping_product(inner, bytes)));
    }
  }
};

}  // namespace shoal::ops
