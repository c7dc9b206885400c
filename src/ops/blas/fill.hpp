#pragma once

#include "ops/family.hpp"
#include "ops/lowering/interner.hpp"
#include "ops/lowering/lowering.hpp"

#include <string>

namespace shoal::ops {

/// What is filled of one item, which is never empty: all of it, or the elements (i, j) with i >= j
/// if it is `triangular`, or those with i > j if it is `unit_triangular`.
struct Region {
  Index m = 0;
  Index n = 0;
  Layout layout;  ///< If it is conjugated, the value's conjugate is stored.
  Structure structure = Structure::general;

  friend bool operator==(const Region&, const Region&) = default;
};

inline std::uint64_t hash_of(const Region& region) {
  return mix(mix(hash_of(region.layout), region.m), region.n);
}

/// Sets elements of each item to one value.
struct FillViews : Binned<Region> {
  ElementType type = ElementType::f32;
  Addresses y;
  std::string value;  ///< The bytes of one element.

  /// The bytes to store in a region. The sign of an imaginary part is the last bit of all.
  [[nodiscard]] std::string value_in(const Region& region) const {
    std::string bytes = value;
    bytes.back() = static_cast<char>(bytes.back() ^ (region.layout.conjugate ? 0x80 : 0));
    return bytes;
  }

  [[nodiscard]] Nature nature() const { return {OperationKind::fill, false, type}; }

  void accesses(const Bin& bin, VisitAccess visit) const {
    const auto& [m, n, layout, structure] = bin.shape;
    visit({"Y",
           Use::written,
           {std::ssize(value), m, n, layout, structure},
           {y, bin.first, bin.count, numbers()},
           Position::last});
  }

  [[nodiscard]] Cost cost(const Bin& bin) const {
    const auto count = static_cast<double>(bin.count);
    return {0, count * static_cast<double>(bin.shape.m * bin.shape.n * std::ssize(value)), count};
  }

  static void sizes(const Bin& bin, VisitSize visit) { visit("n", bin.shape.m * bin.shape.n); }
};

struct FillRoutine : Signature {};

void lower(const FillRoutine& routine, const Request& request);

namespace routines {

inline constexpr FillRoutine fill{{"fill", {output("Y")}, {"value"}}};

}  // namespace routines
}  // namespace shoal::ops
