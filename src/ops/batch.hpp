#pragma once

#include "support/arithmetic.hpp"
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

/// What an operation does with an argument. One that is `updated` is read and then written.
enum class Use : std::uint8_t { none, read, written, updated };

constexpr bool is_read(Use use) { return use == Use::read || use == Use::updated; }
constexpr bool is_written(Use use) { return use == Use::written || use == Use::updated; }

/// The address of element (0, 0) of each of a sequence of matrices: listed, or evenly spaced.
struct Addresses {
  void* base = nullptr;
  Index stride = 0;  ///< In bytes.
  std::vector<void*> list;

  void* operator[](Index i) const {
    return list.empty() ? displaced(base, detail::wrapping_product(i, stride)) : list[i];
  }
};

/// A scalar for each of a sequence of products or outputs.
struct Scalars {
  enum class Source : std::uint8_t { constant, listed, indirect };

  Source source = Source::constant;
  ElementType indirect_type = ElementType::f32;
  Number constant;
  std::vector<Number> list;
  Addresses indirect;  ///< In device-accessible memory, to be read when the operation runs.

  [[nodiscard]] bool same_for_all() const {
    return source == Source::constant ||
           (source == Source::indirect && indirect.stride == 0 && indirect.list.empty());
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
  };

  Bin only_bin;  ///< Used if `many_bins` is empty, which spares a uniform batch any allocation.
  std::vector<Bin> many_bins;

  [[nodiscard]] std::span<const Bin> bins() const {
    return many_bins.empty() ? std::span<const Bin>(&only_bin, only_bin.count > 0 ? 1 : 0)
                             : std::span<const Bin>(many_bins);
  }
};

}  // namespace shoal::ops
