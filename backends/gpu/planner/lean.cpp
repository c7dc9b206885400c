#include "gpu/planner/lean.hpp"

#include "gpu/planner/planner.hpp"

#include <algorithm>
#include <cstdlib>
#include <initializer_list>

namespace shoal::gpu::lean {
namespace {

using math::Layout;
using math::Structure;

enum class Part : std::uint8_t { all, lower, below };

/// A matrix in global memory.
struct Region {
  Index rows;
  Index cols;
  Layout layout;
  Index origin = 0;
  Part part = Part::all;
};

/// Where it goes in an item's tiles.
struct Target {
  int origin;
  int down;
  int across;
};

// The kernels have 32 bits for a stride in bytes.
bool are_near(std::initializer_list<Layout> layouts) {
  constexpr Index most = Index{1} << 24;
  return std::ranges::all_of(layouts, [](const Layout& layout) {
    return std::max(std::abs(layout.row_stride), std::abs(layout.col_stride)) <= most;
  });
}

Walk walk_through(const Region& region, Target target, int size) {
  target = {target.origin * size, target.down * size, target.across * size};
  const auto rows = static_cast<int>(region.rows);
  const auto cols = static_cast<int>(region.cols);
  const auto down = static_cast<int>(region.layout.row_stride) * size;
  const auto across = static_cast<int>(region.layout.col_stride) * size;
  const bool by_rows = cols > 1 && (rows == 1 || std::abs(across) < std::abs(down));
  Walk walk = by_rows
                  ? Walk{across, down, cols, rows, rows, target.origin, target.across, target.down}
                  : Walk{down, across, rows, cols, cols, target.origin, target.down, target.across};
  walk.origin = region.origin * size;
  walk.conjugate = region.layout.conjugate;
  if (region.part != Part::all) {
    walk.reach = region.part == Part::lower ? 1 : 0;
    if (by_rows) {  // from its last element, a triangle in rows is like one in columns
      walk.origin += Index{rows - 1} * (Index{down} + across);
      walk.tile_origin += (rows - 1) * (target.down + target.across);
      for (int* step : {&walk.along, &walk.across, &walk.tile_along, &walk.tile_across}) {
        *step = -*step;
      }
    }
  }
  return walk;
}

struct Class {
  Choice choice;
  Geometry geometry;
  int size;  ///< Of an element.

  /// Where the first tile starts, or the second.
  [[nodiscard]] int tile(int which) const { return which * geometry.order * geometry.stride(); }

  [[nodiscard]] Walk walk(const Region& region, int which) const {
    return walk_through(region, {tile(which), 1, geometry.stride()}, size);
  }
};

/// The smallest for so many rows, and so many columns of X.
std::optional<Class> class_for(math::ElementType type, Job job, Index order, Index columns = 0) {
  const auto size = static_cast<int>(math::size_of(type));
  for (std::size_t i = 0; i < kinds.size() && order > 0; ++i) {
    const Kind kind = kinds.at(i);
    if (kind.job == job && order <= kind.order && exists(kind, size, math::is_complex(type))) {
      const Geometry geometry = geometry_of(kind, size);
      if (columns <= geometry.columns) {
        const auto kernel = static_cast<Kernel>(static_cast<std::size_t>(Kernel::lean) + i);
        return Class{{kernel, kind, {}}, geometry, size};
      }
    }
  }
  return std::nullopt;
}

/// For A X = B, with `few` if A's own class has room for B.
std::optional<Choice> for_system(math::ElementType type, Job few, Job many, const Region& a,
                                 const Region& b, const Layout* x = nullptr) {
  std::optional<Class> found = class_for(type, few, b.rows);
  if (!found || b.cols > found->geometry.columns) {
    found = class_for(type, many, b.rows, b.cols);
  }
  if (!found || b.cols == 0 || !are_near({a.layout, b.layout, x != nullptr ? *x : b.layout})) {
    return std::nullopt;
  }
  Bin& bin = found->choice.bin;
  bin.sizes = {static_cast<int>(b.rows), static_cast<int>(b.cols)};
  bin.a = found->walk(a, 0);
  bin.b = found->walk(b, 1);
  if (x != nullptr) {
    bin.c = found->walk({b.rows, b.cols, *x}, 1);
  }
  return found->choice;
}

}  // namespace

std::optional<Choice> for_product(math::ElementType type, const gpu::Bin& given, bool same_inputs) {
  const Shape& shape = given.shape;
  const auto [k, a, b] = shape.inputs;
  const bool in_columns = shape.c.row_stride == 1 || (shape.m == 1 && shape.c.col_stride != 1);
  const bool in_rows = shape.c.col_stride == 1 || shape.n == 1;
  std::optional<Class> found = class_for(type, Job::multiply, std::max({shape.m, shape.n, k}));
  if (!found || k == 0 || !(in_columns || in_rows) || !are_near({a, b, shape.c})) {
    return std::nullopt;
  }
  Bin& bin = found->choice.bin;
  const bool symmetric = shape.a_structure != Structure::general;
  bin.a = found->walk({shape.m, k, a, given.a_offset, symmetric ? Part::lower : Part::all}, 0);
  if (symmetric) {
    bin.c = walk_through({k, k, a, given.a_offset, Part::below}, {0, found->geometry.stride(), 1},
                         found->size);
    bin.a.real_diagonal = shape.a_structure == Structure::hermitian;
    bin.c.conjugate = bin.a.conjugate != bin.a.real_diagonal;
  }
  const bool has_one_input = same_inputs && !symmetric && shape.m == shape.n && a == turned(b) &&
                             given.a_offset == given.b_offset;
  if (!has_one_input) {
    bin.b = found->walk({shape.n, k, turned(b), given.b_offset}, 1);
  }

  bin.sizes = {static_cast<int>(shape.m), static_cast<int>(shape.n), static_cast<int>(k)};
  bin.sizes.set(Sizes::conjugate_scalars, shape.conjugate_scalars);
  bin.sizes.set(Sizes::hermitian, shape.c_structure == Structure::hermitian);
  const unsigned columns = ~0U >> (32 - (in_columns ? shape.n : shape.m));
  bin.output = {.origin = given.c_offset * found->size,
                .stride = static_cast<int>(in_columns ? shape.c.col_stride : shape.c.row_stride) *
                          found->size,
                .lower = columns,
                .upper = shape.c_structure == Structure::general ? columns : 0,
                .right = has_one_input ? 0 : found->tile(1)};
  if (!in_columns) {  // C^T = B^T A^T
    std::swap(bin.sizes.m, bin.sizes.n);
    std::swap(bin.output.left, bin.output.right);
    std::swap(bin.output.lower, bin.output.upper);
  }
  return found->choice;
}

std::optional<Choice> for_triangle(math::ElementType type, const gpu::Bin& given, bool solves) {
  const Shape& shape = given.shape;
  const bool unit = shape.a_structure == Structure::unit_triangular;
  std::optional<Choice> choice = for_system(
      type, solves ? Job::substitute_few : Job::substitute_many, Job::substitute_many,
      {shape.m, shape.m, shape.inputs.a, given.a_offset, unit ? Part::below : Part::lower},
      {shape.m, shape.n, shape.c, given.c_offset});
  if (!choice || shape.inputs.k == 0) {
    return std::nullopt;
  }
  choice->bin.sizes.set(Sizes::conjugate_scalars, shape.conjugate_scalars);
  choice->bin.sizes.set(Sizes::unit_lower, unit);
  return choice;
}

std::optional<Choice> for_factorisation(math::ElementType type, const gpu::Bin& given,
                                        bool cholesky) {
  const Shape& shape = given.shape;
  std::optional<Class> found =
      class_for(type, cholesky ? Job::cholesky : Job::lu, std::max(shape.m, shape.n));
  if (!found || !are_near({shape.c})) {
    return std::nullopt;
  }
  Bin& bin = found->choice.bin;
  bin.sizes = {static_cast<int>(shape.m), static_cast<int>(shape.n), static_cast<int>(given.span)};
  bin.a = found->walk(
      {shape.m, shape.n, shape.c, given.c_offset, cholesky ? Part::lower : Part::all}, 0);
  return found->choice;
}

std::optional<Choice> for_factors(const ops::Lapack& op, const ops::System& system) {
  std::optional<Choice> choice = for_system(
      op.type, Job::substitute_few, Job::substitute_many,
      {system.m, system.m, system.factors, 0, op.is_cholesky() ? Part::lower : Part::all},
      {system.m, system.n, system.x});
  if (!choice || !op.solves()) {
    return std::nullopt;
  }
  choice->bin.sizes.set(Sizes::unit_lower, !op.is_cholesky() && !system.transposed);
  choice->bin.sizes.set(Sizes::unit_upper, system.transposed);
  return choice;
}

std::optional<Choice> for_solve(const ops::Fused& op, const ops::Fused::Bin& bin) {
  using ops::Solver;
  const ops::Function& function = *bin.shape.function;
  // The steps factorise an A that all items share only once.
  if (function.solver == Solver::none || !op.has_info ||
      (function.ports.front().shared && bin.count > 1)) {
    return std::nullopt;
  }
  const bool lu = function.solver == Solver::lu || function.solver == Solver::inverse;
  const std::vector<Layout>& layouts = bin.shape.layouts;
  const ops::Port& x = function.ports.back();
  const Layout a = function.solver == Solver::cholesky_of_upper
                       ? turned(layouts.front(), math::is_complex(op.type))
                       : layouts.front();
  std::optional<Choice> choice = for_system(op.type, Job::solve_few, Job::solve_many,
                                            {x.rows, x.rows, a, 0, lu ? Part::all : Part::lower},
                                            {x.rows, x.cols, layouts[1]}, &layouts.back());
  if (choice) {
    choice->bin.sizes.set(Sizes::unit_lower, lu);
  }
  return choice;
}

}  // namespace shoal::gpu::lean
