// trsm and trmm. The kernels for triangles share out only the columns of X, so a large triangle is
// cut in two again and again, and most of its work becomes products, which fill a device.

#include "gpu/planner/planner.hpp"
#include "support/math/long_sum.hpp"

#include <algorithm>

namespace shoal::gpu {
namespace {

constexpr Index leaf = 64;  // the order of the blocks on the diagonal

class TrianglePlanner {
 public:
  TrianglePlanner(Planner& planner, std::span<const Triangles> all, const Arguments& common)
      : planner_(planner), all_(all), common_(common) {
    for (const Triangles& some : all) {
      if (some.bin.shape.m > leaf) {
        large_.push_back(some);
        order_ = std::max(order_, some.bin.shape.m);
      }
    }
  }

  // Solving needs the rows above done, and multiplying needs them untouched.
  void run() {
    const Index leaves = ceil_div(order_, leaf);
    for (Index turn = 0; turn < leaves; ++turn) {
      const Index top = (common_.solves ? turn : leaves - 1 - turn) * leaf;
      if (common_.solves && top > 0) {
        add_products(top);
      }
      add_leaves(top);
      if (!common_.solves && top > 0) {
        add_products(top);
      }
    }
  }

 private:
  // `sign` in place of alpha, except that an item whose alpha is 0 must still read nothing.
  Scalars unless_zero(int sign) {
    Scalars made = common_.alpha;
    made.sign = sign;
    // Of a constant, any bit but a sign says that it is not 0.
    const std::uint64_t bits = made.bits[0] | made.bits[1];
    const bool is_zero = (math::is_double(planner_.type()) ? bits << 1U : bits << 33U) == 0;
    return made.source != Scalars::Source::constant || is_zero ? made : planner_.constant(sign);
  }

  void add_leaves(Index top) {
    for (auto [bin, count] : top == 0 ? all_ : large_) {
      Shape& shape = bin.shape;
      if (top < shape.m) {
        shape.m = std::min(leaf, shape.m - top);
        shape.inputs.k = std::min(shape.inputs.k, shape.m);
        bin.a_offset += offset_in(shape.inputs.a, top, top);
        bin.c_offset += offset_in(shape.c, top, 0);
        planner_.add_level3(bin, count, {.solves = common_.solves});
      }
    }
    Arguments stage = common_;
    stage.alpha = common_.solves && top > 0 ? unless_zero(1) : common_.alpha;
    planner_.end_stage(stage);
  }

  // Of the square under the diagonal whose first row is `top`, and which ends just left of it.
  void add_products(Index top) {
    const Index side = top & -top;
    for (auto [bin, count] : large_) {
      Shape& shape = bin.shape;
      if (top < shape.m) {
        shape.m = std::min(side, shape.m - top);
        shape.inputs.k = shape.inputs.k > 0 ? side : 0;
        shape.a_structure = math::Structure::general;
        bin.a_offset += offset_in(shape.inputs.a, top, top - side);
        bin.b_offset = bin.c_offset + offset_in(shape.c, top - side, 0);
        bin.c_offset += offset_in(shape.c, top, 0);
        planner_.add_level3(bin, count, {.long_sums = side > math::short_sum});
      }
    }
    // A solve scales rows by alpha when it first meets them.
    Arguments stage = common_;
    stage.alpha = common_.solves ? unless_zero(-1) : common_.alpha;
    stage.beta = common_.solves && side == top ? common_.alpha : planner_.constant(1);
    planner_.end_stage(stage);
  }

  Planner& planner_;
  std::span<const Triangles> all_;
  std::vector<Triangles> large_;
  const Arguments& common_;
  Index order_ = leaf;
};

}  // namespace

void plan_triangles(Planner& planner, std::span<const Triangles> all, const Arguments& common) {
  TrianglePlanner(planner, all, common).run();
}

}  // namespace shoal::gpu
