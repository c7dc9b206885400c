#pragma once

#include "support/math/layout.hpp"

#include <cstdint>
#include <utility>
#include <vector>

namespace shoal::ops {

inline std::uint64_t mix(std::uint64_t hash, Index value) {
  hash = (hash ^ static_cast<std::uint64_t>(value)) * 0x9e3779b97f4a7c15U;
  return hash ^ (hash >> 32U);
}

inline std::uint64_t hash_of(const math::Layout& layout) {
  return (static_cast<std::uint64_t>(layout.row_stride) * 0x10001U) +
         (static_cast<std::uint64_t>(layout.col_stride) * 0x200000003U) +
         (layout.conjugate ? 1U : 0U);
}

/// Numbers distinct values, which have a `hash_of`, in the order of their first appearance. The
/// table is open-addressed because a mixed batch looks up every item, and `std::unordered_map`
/// would allocate for each.
template <class Value>
class Interner {
 public:
  Index intern(const Value& value) {
    if (2 * values_.size() >= slots_.size()) {
      grow();
    }
    Index& slot = find(value);
    if (slot == vacant) {
      slot = static_cast<Index>(values_.size());
      values_.push_back(value);
    }
    return slot;
  }

  [[nodiscard]] std::vector<Value> take() && { return std::move(values_); }

 private:
  static constexpr Index vacant = -1;

  Index& find(const Value& value) {
    for (std::uint64_t probe = hash_of(value);; ++probe) {
      Index& slot = slots_[probe & (slots_.size() - 1)];
      if (slot == vacant || values_[slot] == value) {
        return slot;
      }
    }
  }

  void grow() {
    slots_.assign(slots_.empty() ? 64 : 4 * slots_.size(), vacant);
    for (std::size_t i = 0; i < values_.size(); ++i) {
      find(values_[i]) = static_cast<Index>(i);
    }
  }

  std::vector<Value> values_;
  std::vector<Index> slots_;
};

}  // namespace shoal::ops
