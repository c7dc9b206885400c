#pragma once

#include "ops/ends.hpp"
#include "ops/family.hpp"

#include <cstdint>

// What the level-1 routines are lowered to. Where the order of the elements is free, the lowering
// has put the smallest stride first and joined what is contiguous, across the items too.
namespace shoal::ops {

/// X and Y are m x n. Only a reduction's are ever empty.
struct PairShape {
  Index m = 0;
  Index n = 0;
  Layout x;  ///< If it is conjugated and X is written, conjugates are stored.
  Layout y;  ///< Conjugated only in `dot`.
  bool conjugate_scalars = false;

  friend bool operator==(const PairShape&, const PairShape&) = default;
};

/// A batch, sorted by shape.
struct Level1 : Binned<PairShape> {
  enum class Action : std::uint8_t {
    copy,             ///< Y = X, rounded to Y's type
    swap,             ///< X, Y = Y, X
    scale,            ///< Y = alpha Y; there is no X
    add,              ///< Y = alpha X + Y; with alpha == 0 neither is touched, and X may be null
    rotate,           ///< X, Y = alpha X + beta Y, alpha Y - conj(beta) X
    rotate_modified,  ///< As `modified_rotation` says; alpha is indirect, and five values long
    divide,           ///< One item of one column: results = X / Y, with 0 / 0 = 0
    // The reductions write one result for each item. All but the first have no Y.
    dot,      ///< The sum of X Y
    norm,     ///< The root of the sum of |X|^2
    sum,      ///< The sum of |re| + |im|
    largest,  ///< The first i + j m with the largest |re| + |im|; 0 if that element is NaN, or -1
  };

  /// What an action does with X and with Y.
  struct Roles {
    Use x;
    Use y;
    bool reduces = false;
  };

  static constexpr Roles roles_of(Action action) {
    switch (action) {
      case Action::copy: return {Use::read, Use::written};
      case Action::swap:
      case Action::rotate:
      case Action::rotate_modified: return {Use::updated, Use::updated};
      case Action::scale: return {Use::none, Use::updated};
      case Action::add: return {Use::read, Use::updated};
      case Action::divide: return {Use::read, Use::read};
      case Action::dot: return {Use::read, Use::read, true};
      case Action::norm:
      case Action::sum:
      case Action::largest: break;
    }
    return {Use::read, Use::none, true};
  }

  Level1() {}  // NOLINT(*-use-equals-default): a variant would clear all of it first, and slowly

  Action action = Action::copy;
  ElementType x_type = ElementType::f32;
  ElementType y_type = ElementType::f32;  ///< It differs from `x_type` only in a copy.
  std::uint32_t opaque_size = 0;          ///< Of an element, in a copy of an opaque type.
  Addresses x;
  Addresses y;
  Addresses results;
  Scalars alpha;
  Scalars beta;
  Ends ends;  ///< Of a copy.

  [[nodiscard]] bool is_opaque() const { return x_type == ElementType::opaque; }
  [[nodiscard]] bool moves_bits() const { return action == Action::copy && x_type == y_type; }
  [[nodiscard]] bool reduces() const { return roles_of(action).reduces; }
  [[nodiscard]] bool has_x() const { return roles_of(action).x != Use::none; }
  [[nodiscard]] bool has_y() const { return roles_of(action).y != Use::none; }
  [[nodiscard]] bool writes_x() const { return is_written(roles_of(action).x); }
  [[nodiscard]] bool writes_y() const { return is_written(roles_of(action).y); }

  // The bytes of an element, and of a result.
  [[nodiscard]] Index x_size() const { return is_opaque() ? opaque_size : math::size_of(x_type); }
  [[nodiscard]] Index y_size() const { return is_opaque() ? opaque_size : math::size_of(y_type); }
  [[nodiscard]] Index result_size() const {
    const bool real = action == Action::norm || action == Action::sum;
    return action == Action::largest ? Index{sizeof(Index)}
           : real                    ? math::part_size(x_type)
                                     : x_size();
  }

  [[nodiscard]] Nature nature() const {
    return {action == Action::copy ? OperationKind::copy : OperationKind::blas, !moves_bits(),
            x_type, y_type};
  }
  void accesses(const Bin& bin, VisitAccess visit) const;
  [[nodiscard]] Cost cost(const Bin& bin) const;
  void sizes(const Bin& bin, VisitSize visit) const;
};

}  // namespace shoal::ops
