#pragma once

#include "ops/addresses.hpp"
#include "support/math/element.hpp"
#include "support/math/layout.hpp"

#include <shoal/index.hpp>

#include <cstdint>
#include <span>
#include <vector>

// What every lowered BLAS operation describes its items with.
namespace shoal::ops {

using math::ElementType;
using math::Layout;
using math::Number;
using math::Structure;

/// How a view lies in memory.
inline Layout layout_of(const detail::View& view, bool conjugate) {
  return {view.rows > 1 ? view.row_stride : 0, view.cols > 1 ? view.col_stride : 0, conjugate};
}

/// A scalar for each of a sequence of products or outputs.
struct Scalars {
  enum class Source : std::uint8_t { constant, listed, indirect };

  Source source = Source::constant;
  ElementType indirect_type = ElementType::f32;
  Number constant;
  RareList<Number> list;
  Addresses indirect;  ///< In device-accessible memory, to be read when the operation runs.

  [[nodiscard]] bool is_listed() const { return source == Source::listed; }
  /// Whether the host can tell that scalar i has this value.
  [[nodiscard]] bool is_known_to_be(Index i, double value) const {
    return source != Source::indirect && (*this)[i] == value;
  }
  [[nodiscard]] bool same_for_all() const {
    return source == Source::constant ||
           (source == Source::indirect && indirect.stride == 0 && indirect.is_even());
  }

  /// For a device that computes on the host.
  Number operator[](Index i) const {
    return source == Source::constant ? constant
           : source == Source::listed ? list[i]
                                      : math::load_number(indirect[i], indirect_type);
  }

  /// The same, in the type that it computes in.
  template <class T>
  [[nodiscard]] T as(Index i, bool conjugate) const {
    return math::conjugate_if(conjugate, math::number_as<T>((*this)[i]));
  }
};

/// Outputs, sorted by shape.
template <class Shape>
struct Binned {
  /// The outputs [first, first + count), which have one shape.
  struct Bin {
    Shape shape;
    Index first = 0;
    Index count = 0;

    [[nodiscard]] Index end() const { return first + count; }
  };

  Bin only_bin;  ///< Used if `many_bins` is empty, which spares a uniform batch any allocation.
  std::vector<Bin> many_bins;
  /// The caller's number for each output. It is empty if that is the output's position.
  RareList<Index> order;
  Index items = 0;  ///< The outputs in all bins, before any were folded into one.
  /// Whether it has no list of any kind: one bin, evenly spaced, with no host scalar for each item.
  bool is_regular = false;

  /// For messages: `order`, or null if one item is all there is, or stands for all.
  [[nodiscard]] const RareList<Index>* numbers() const {
    return order.empty() && only_bin.count <= 1 ? nullptr : &order;
  }

  [[nodiscard]] std::span<const Bin> bins() const {
    return many_bins.empty() ? std::span<const Bin>(&only_bin, only_bin.count > 0 ? 1 : 0)
                             : std::span<const Bin>(many_bins);
  }
};

}  // namespace shoal::ops
