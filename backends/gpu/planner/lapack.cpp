// Factorisations and solves, as stages of launches that all the bins go through together.

#include "gpu/planner/planner.hpp"

#include <algorithm>

namespace shoal::gpu {
namespace {

using math::Layout;
using math::Structure;
using ops::Lapack;
using ops::System;

constexpr Index panel_width = geometry_of(Kernel::factorise_tall).tile;
constexpr Index medium_order = geometry_of(Kernel::factorise_64).tile;

class LapackPlanner {
 public:
  explicit LapackPlanner(const Lapack& op) : op_(op), planner_(op.type) {
    common_.c = common_.b = planner_.items(op.x);
    common_.a = op.solves() ? planner_.items(op.factors) : common_.c;
    common_.pivots = planner_.items(op.pivots);
    common_.info = planner_.items(op.info);
    common_.alpha = common_.beta = planner_.constant(1);
    common_.cholesky = op.is_cholesky();
    common_.solves = true;
    common_.finds_lost_pivots = op.finds_lost_pivots;
  }

  Program run() && {
    op_.factorises() ? factorise() : solve();
    for (const Lapack::Bin& bin : op_.bins()) {
      add_finish(bin);
    }
    return std::move(planner_).finish(common_);
  }

 private:
  void add_swaps(const Lapack::Bin& bin, Index step, Index steps, Index col, Index cols) {
    if (cols > 0) {
      const Index team = cols == 1 ? 1 : cols <= 8 ? 8 : 32;
      const System& system = bin.shape;
      Bin made{
          {system.m, cols, system.x, {steps, {}, {}}}, bin.first, 0, ceil_div(cols, team), step};
      made.c_offset = offset_in(system.x, 0, col);
      planner_.add(Kernel::swap_rows, team, made, bin.count);
    }
  }

  static Triangles triangles_of(const Lapack::Bin& bin, const ops::Substitution& step) {
    Bin made{for_kernels(step.shape), bin.first};
    made.a_offset = step.factors_offset;
    made.c_offset = step.x_offset;
    return {made, bin.count};
  }

  static Index team_for(Index work) { return work <= 16 ? 4 : work <= 256 ? 32 : 256; }

  void add_search(const Lapack::Bin& bin, Index pivots, const Layout& layout) {
    planner_.add(Kernel::find_pivot, team_for(pivots),
                 {{0, 0, {}, {pivots, layout, {}}}, bin.first}, bin.count);
  }

  void add_finish(const Lapack::Bin& bin) {
    const System& system = bin.shape;
    if (op_.finds_lost_pivots || (op_.factorises() && system.m == 0)) {
      add_search(bin, system.steps, system.x);
    }
    if (const Index elements = system.m * system.n; op_.mirrors() && elements > 0) {
      const Index team = team_for(elements);
      planner_.add(Kernel::mirror, team,
                   {{system.m, system.n, system.x, {}}, bin.first, 0, ceil_div(elements, team)},
                   bin.count);
    }
  }

  void solve() {
    std::vector<Lapack::Bin> rest;
    for (const Lapack::Bin& bin : op_.bins()) {
      if (const auto choice = lean::for_factors(op_, bin.shape)) {
        planner_.add(*choice, bin.first, bin.count);
      } else {
        rest.push_back(bin);
      }
    }
    for (const Lapack::Bin& bin : rest) {
      const Index steps = bin.shape.transposed ? 0 : bin.shape.steps;
      add_swaps(bin, 0, steps, 0, steps > 0 || op_.inverts ? bin.shape.n : 0);
      if (op_.finds_zeros) {
        add_search(bin, bin.shape.m, bin.shape.factors);
      }
    }
    Arguments first = common_;
    first.sets_identity = op_.inverts;
    first.has_two_triangles = true;
    first.writes_info = op_.finds_zeros;
    planner_.end_stage(first);

    for (const auto substitution : {&Lapack::forward, &Lapack::backward}) {
      std::vector<Triangles> triangles;
      for (const Lapack::Bin& bin : rest) {
        if (op_.solves() && bin.shape.m > 0) {
          triangles.push_back(triangles_of(bin, (op_.*substitution)(bin.shape)));
        }
      }
      plan_triangles(planner_, triangles, common_);
    }

    for (const Lapack::Bin& bin : rest) {
      add_swaps(bin, 0, bin.shape.steps, 0, bin.shape.transposed ? bin.shape.n : 0);
    }
    Arguments last = common_;
    last.backwards = true;
    planner_.end_stage(last);
  }

  // What is left of an item at a step, and the panel that it factorises there.
  struct Remainder {
    const Lapack::Bin* bin;
    Index step;
    Index rows;
    Index cols;

    [[nodiscard]] const Layout& layout() const { return bin->shape.x; }
    [[nodiscard]] Index width() const {
      return std::max(rows, cols) <= medium_order ? cols : std::min(cols, panel_width);
    }
    [[nodiscard]] Index steps() const { return std::min(rows, width()); }
    [[nodiscard]] Index at(Index i, Index j) const {
      return offset_in(layout(), step + i, step + j);
    }
  };

  void factorise() {
    std::vector<Remainder> left;
    for (const Lapack::Bin& bin : op_.bins()) {
      left.push_back({&bin, 0, bin.shape.m, bin.shape.n});
    }
    Arguments subtracting = common_;
    subtracting.alpha = planner_.constant(-1);
    const auto stage = [&](void (LapackPlanner::*add)(const Remainder&), const Arguments& common) {
      for (const Remainder& rest : left) {
        (this->*add)(rest);
      }
      planner_.end_stage(common);
    };
    const auto is_done = [](const Remainder& rest) { return rest.steps() <= 0; };
    for (std::erase_if(left, is_done); !left.empty(); std::erase_if(left, is_done)) {
      stage(&LapackPlanner::add_panel, common_);
      stage(&LapackPlanner::add_swaps_beside_panel, common_);
      stage(&LapackPlanner::add_solve_with_panel, common_);
      stage(&LapackPlanner::add_update, subtracting);
      for (Remainder& rest : left) {
        const Index width = rest.width();
        rest = {rest.bin, rest.step + width, rest.rows - width, rest.cols - width};
      }
    }
  }

  void add_panel(const Remainder& rest) {
    const Index rows = op_.is_cholesky() ? rest.width() : rest.rows;
    Bin made{{rows, rest.width(), rest.layout(), {}}, rest.bin->first, 0, 1, rest.step};
    made.c_offset = rest.at(0, 0);
    if (const auto choice = lean::for_factorisation(op_.type, made, op_.is_cholesky())) {
      planner_.add(*choice, made.first, rest.bin->count);
    } else {
      planner_.add(rows <= medium_order ? Kernel::factorise_64 : Kernel::factorise_tall, 0, made,
                   rest.bin->count);
    }
  }

  void add_swaps_beside_panel(const Remainder& rest) {
    if (!op_.is_cholesky()) {
      add_swaps(*rest.bin, rest.step, rest.steps(), 0, rest.step);
      add_swaps(*rest.bin, rest.step, rest.steps(), rest.step + rest.width(),
                rest.cols - rest.width());
    }
  }

  // U12 = L11^-1 A12, or for Cholesky L21^T = conj(L11)^-1 A21^T.
  void add_solve_with_panel(const Remainder& rest) {
    const Index width = rest.width();
    if (rest.cols == width) {
      return;
    }
    const bool cholesky = op_.is_cholesky();
    const Layout x = cholesky ? turned(rest.layout()) : rest.layout();
    Layout l = rest.layout();
    l.conjugate = cholesky && math::is_complex(op_.type);
    const auto [made, count] =
        triangles_of(*rest.bin, {{rest.steps(),
                                  rest.cols - width,
                                  x,
                                  {rest.steps(), l, x},
                                  cholesky ? Structure::triangular : Structure::unit_triangular},
                                 rest.at(0, 0),
                                 cholesky ? rest.at(width, 0) : rest.at(0, width)});
    planner_.add_level3(made, count, {.solves = true});
  }

  void add_update(const Remainder& rest) {
    const Index width = rest.width();
    if (std::min(rest.rows, rest.cols) <= width) {
      return;
    }
    const bool cholesky = op_.is_cholesky();
    const Layout& x = rest.layout();
    Bin made{{rest.rows - width,
              rest.cols - width,
              x,
              {width, x, cholesky ? turned(x, math::is_complex(op_.type)) : x},
              Structure::general,
              cholesky ? Structure::symmetric : Structure::general},
             rest.bin->first};
    made.a_offset = rest.at(width, 0);
    made.b_offset = cholesky ? rest.at(width, 0) : rest.at(0, width);
    made.c_offset = rest.at(width, width);
    planner_.add_level3(made, rest.bin->count, {.same_inputs = true});
  }

  const Lapack& op_;
  Planner planner_;
  Arguments common_;
};

}  // namespace

Program plan(const Lapack& op) { return LapackPlanner(op).run(); }

}  // namespace shoal::gpu
