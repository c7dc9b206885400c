#pragma once

#include "ops/family.hpp"

#include <shoal/index.hpp>

#include <cstdint>
#include <vector>

// What the nine level-3 routines are lowered to. The lowering has dealt with sides, upper
// triangles, transposes, conjugated outputs and empty items, so a backend meets none of them.
namespace shoal::ops {

/// The shape of one product: A is m x k, and B is k x n. With k == 0 neither may be read.
struct Inputs {
  Index k = 0;
  Layout a;
  Layout b;

  friend bool operator==(const Inputs&, const Inputs&) = default;
};

/// The shape of one output, m x n and never empty, and of the products that go into it.
struct Shape {
  Index m = 0;
  Index n = 0;
  Layout c;
  Inputs inputs;
  Structure a_structure = Structure::general;
  Structure c_structure = Structure::general;  ///< general, symmetric or hermitian
  bool conjugate_scalars = false;              ///< Whether to conjugate alpha and beta.
  bool right_side = false;  ///< Whether the caller's m and n are swapped here; only for reports.

  friend bool operator==(const Shape&, const Shape&) = default;
};

using Bin = Binned<Shape>::Bin;

/// A batch, sorted by shape. For each output C, with its products in order:
///
///     multiply   C = beta C + sum of alpha A B
///     solve      C = alpha A^-1 C
///
/// A triangular A works in place: there is one product, B is C, and beta is 0. A symmetric or
/// Hermitian C is written in its lower triangle only, the latter with a real diagonal.
///
/// If beta is 0, C is not read. If a product's alpha or k is 0, its A and B are not read, and may
/// be null. If that holds for all its products and beta is 1, C is not touched.
struct Level3 : Binned<Shape> {
  enum class Action : std::uint8_t { multiply, solve };

  Level3() {}  // NOLINT(*-use-equals-default): a variant would clear all of it first, and slowly

  Action action = Action::multiply;
  ElementType type = ElementType::f32;
  /// Each product is followed by its own transpose, or its adjoint if C is Hermitian.
  bool mirrored = false;

  Addresses c;  ///< By output.
  Scalars beta;

  Addresses a;  ///< By product.
  Addresses b;
  Scalars alpha;

  /// Output i sums the products [starts[i], starts[i + 1]). If empty, it takes product i alone.
  std::vector<Index> starts;
  RareList<Index> product_order;  ///< With `starts`: the caller's number for each product.
  /// If not empty, product p has the shape `input_table[input_ids[p]]`, and not its bin's.
  RareList<Index> input_ids;
  RareList<Inputs> input_table;

  [[nodiscard]] Nature nature() const { return {OperationKind::blas, true, type}; }
  void accesses(const Bin& bin, VisitAccess visit) const;
  [[nodiscard]] Cost cost(const Bin& bin) const;
  void sizes(const Bin& bin, VisitSize visit) const;

  [[nodiscard]] Index first_product(Index output) const {
    return starts.empty() ? output : starts[output];
  }

  [[nodiscard]] const Inputs& inputs(const Shape& shape, Index product) const {
    return input_ids.empty() ? shape.inputs : input_table[input_ids[product]];
  }
};

}  // namespace shoal::ops
