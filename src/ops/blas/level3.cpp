#include "ops/blas/level3.hpp"

namespace shoal::ops {
namespace {

// Null if the host knows that the product adds nothing.
const Inputs* used_inputs(const Level3& op, const Shape& shape, Index product) {
  const Inputs& inputs = op.inputs(shape, product);
  return inputs.k > 0 && !op.alpha.is_known_to_be(product, 0) ? &inputs : nullptr;
}

Use use_of_output(const Level3& op, const Shape& shape, Index output) {
  bool adds = false;
  for (Index i = op.first_product(output); !adds && i < op.first_product(output + 1); ++i) {
    adds = used_inputs(op, shape, i) != nullptr;
  }
  if (math::is_triangular(shape.a_structure)) {
    return adds ? Use::updated : Use::written;
  }
  return op.beta.is_known_to_be(output, 0)            ? Use::written
         : adds || !op.beta.is_known_to_be(output, 1) ? Use::updated
                                                      : Use::none;
}

// Otherwise B is the output, or A again.
bool has_b(const Level3& op, const Shape& shape) {
  return !math::is_triangular(shape.a_structure) &&
         (shape.c_structure == Structure::general || op.mirrored);
}

// Calls `visit(count, k)` for the products of a bin, `count` of them alike.
template <class Visit>
void for_each_depth(const Level3& op, const Bin& bin, const Visit& visit) {
  for_each_run(
      op.first_product(bin.first), op.first_product(bin.end()), !op.input_ids.empty(),
      [&](Index product) { return op.inputs(bin.shape, product).k; },
      [&](Index /*first*/, Index count, Index k) { visit(count, k); });
}

}  // namespace

void Level3::accesses(const Bin& bin, VisitAccess visit) const {
  const Shape& shape = bin.shape;
  const Index size = math::size_of(type);
  const RareList<Index>* const products = starts.empty() ? numbers() : &product_order;
  const auto visit_inputs = [&](Index first, Index count, const Inputs* used) {
    if (used != nullptr) {
      const Area area{size, shape.m, used->k, used->a, shape.a_structure};
      visit({"A", Use::read, area, {a, first, count, products}, Position::first, &alpha});
    }
    if (used != nullptr && has_b(*this, shape)) {
      const Area area{size, used->k, shape.n, used->b};
      visit({"B", Use::read, area, {b, first, count, products}, Position::second, &alpha});
    }
  };
  const auto visit_outputs = [&](Index first, Index count, Use use) {
    const bool in_b = math::is_triangular(shape.a_structure);
    if (use != Use::none) {
      visit({in_b ? "B" : "C",
             use,
             {size, shape.m, shape.n, shape.c, shape.c_structure},
             {c, first, count, numbers()},
             Position::last,
             in_b ? &alpha : &beta});
    }
  };

  visit_scalars(visit, "alpha", alpha, first_product(bin.first), first_product(bin.end()));
  for_each_run(
      first_product(bin.first), first_product(bin.end()), alpha.is_listed() || !input_ids.empty(),
      [&](Index product) { return used_inputs(*this, shape, product); }, visit_inputs);
  visit_scalars(visit, "beta", beta, bin.first, bin.end());
  for_each_run(
      bin.first, bin.end(), alpha.is_listed() || beta.is_listed() || !starts.empty(),
      [&](Index output) { return use_of_output(*this, shape, output); }, visit_outputs);
}

Cost Level3::cost(const Bin& bin) const {
  const Shape& shape = bin.shape;
  const auto m = static_cast<double>(shape.m);
  const auto n = static_cast<double>(shape.n);
  const double sums = math::is_triangular(shape.a_structure)    ? m * n / 2
                      : shape.c_structure != Structure::general ? m * (m + 1) / 2
                                                                : m * n;
  double products = 0;
  double depth = 0;
  for_each_depth(*this, bin, [&](Index count, Index k) {
    products += static_cast<double>(count);
    depth += static_cast<double>(count) * static_cast<double>(k);
  });
  const double elements =
      static_cast<double>(bin.count) * m * n + depth * (has_b(*this, shape) ? m + n : m);
  return {sums * depth * (math::is_complex(type) ? 8 : 2) * (mirrored ? 2 : 1),
          elements * static_cast<double>(math::size_of(type)), products};
}

void Level3::sizes(const Bin& bin, VisitSize visit) const {
  visit("m", bin.shape.right_side ? bin.shape.n : bin.shape.m);
  visit("n", bin.shape.right_side ? bin.shape.m : bin.shape.n);
  if (first_product(items) == 0) {
    visit("k", 0);
  }
  for_each_depth(*this, bin, [&](Index /*count*/, Index k) { visit("k", k); });
}

}  // namespace shoal::ops
