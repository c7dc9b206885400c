#include "validation/problem.hpp"

#include "validation/random.hpp"

#include <algorithm>
#include <numeric>

namespace shoal::validation {
namespace {

struct Sizes {
  Index m = 0;
  Index n = 0;
  Index k = 0;
};

struct Shapes {
  Shape a;
  Shape b;
  Shape output;
};

Shapes shapes_of(Routine routine, Side side, Sizes sizes) {
  const auto [m, n, k] = sizes;
  if (has_side(routine)) {
    const Index order = side == Side::left ? m : n;
    return {{order, order}, {m, n}, {m, n}};
  }
  return is_rank_update(routine) ? Shapes{{n, k}, {n, k}, {n, n}} : Shapes{{m, k}, {k, n}, {m, n}};
}

class Generator {
 public:
  explicit Generator(const Recipe& recipe) : random_(recipe.seed) { problem_.recipe = recipe; }

  Problem run() && {
    draw_targets();
    draw_arguments();
    lay_out_operands();
    fill_inputs();
    fill_outputs();
    if (recipe().nulls) {
      drop_unused_pointers();
    }
    return std::move(problem_);
  }

 private:
  [[nodiscard]] const Recipe& recipe() const { return problem_.recipe; }
  [[nodiscard]] Routine routine() const { return recipe().routine; }

  // Only a range can give its items different shapes. An absent B hinders nothing.
  [[nodiscard]] bool a_is_free() const { return recipe().a.form == Form::range; }
  [[nodiscard]] bool b_is_free() const {
    return !has_input_b(routine()) || recipe().b.form == Form::range;
  }
  [[nodiscard]] bool output_is_free() const { return recipe().output.form == Form::range; }

  void draw_targets() {
    const bool lone = recipe().output.form == Form::lone;
    outputs_ = lone ? 1 : recipe().count;
    if (problem_.summed() && !lone) {
      outputs_ = recipe().sums.value_or(1);
    }
    problem_.count = problem_.summed() ? recipe().count : outputs_;
    problem_.targets.resize(problem_.count);
    if (problem_.summed()) {
      std::ranges::generate(problem_.targets, [&] { return random_.between(0, outputs_ - 1); });
    } else {
      std::iota(problem_.targets.begin(), problem_.targets.end(), 0);
    }
  }

  template <class Enum>
  PerItem<Enum> draw_option(OptionRecipe<Enum> option, bool may_vary = true) {
    PerItem<Enum> drawn{option.per_item,
                        std::vector<Enum>(option.per_item ? problem_.count : 1, option.value)};
    if (option.per_item && may_vary) {
      std::ranges::generate(drawn.values, [&] { return static_cast<Enum>(random_.between(0, 1)); });
    }
    return drawn;
  }

  Value draw_element() { return Value{random_.number(), random_.number()}; }

  Value draw_scalar(Draw draw, Type type) {
    const Value ordinary = 1.5 * draw_element();
    if (draw == Draw::zero || (draw == Draw::any && random_.one_in(5))) {
      return 0;
    }
    if (draw == Draw::one || draw == Draw::ordinary) {
      return draw == Draw::one ? 1 : ordinary;
    }
    // A test for 0 or 1 that forgets the imaginary part is fooled by this one.
    const Value deceptive{random_.pick({0.0, 1.0}), ordinary.imag()};
    return random_.pick<Value>({1, 1, -1, ordinary, ordinary, is_complex(type) ? deceptive : 2});
  }

  Scalars draw_scalars(ScalarRecipe scalar, bool must_be_real, Index count) {
    Scalars drawn;
    drawn.type = scalar.real || must_be_real ? real_type(recipe().type) : recipe().type;
    drawn.indirect = is_indirect(scalar.form);
    drawn.per_item = is_per_item(scalar.form);
    drawn.values.resize(drawn.per_item ? count : 1);
    for (Value& value : drawn.values) {
      value = rounded(drawn.type, draw_scalar(scalar.draw, drawn.type));
    }
    return drawn;
  }

  void draw_arguments() {
    const bool either_side_fits =
        recipe().m == recipe().n || a_is_free() || (b_is_free() && output_is_free());
    problem_.side = draw_option(recipe().side, either_side_fits);
    problem_.uplo = draw_option(recipe().uplo);
    problem_.diag = draw_option(recipe().diag);
    problem_.alpha = draw_scalars(recipe().alpha, has_real_alpha(routine()), problem_.count);
    problem_.beta = draw_scalars(recipe().beta, has_real_beta(routine()), outputs_);
  }

  Index draw_size(Index largest, bool free) {
    return recipe().mixed && free && !random_.one_in(4) ? random_.between(0, largest) : largest;
  }

  /// The m and n of one output.
  Sizes draw_output_sizes(Index target) {
    const bool all_free = a_is_free() && b_is_free() && output_is_free();
    if (routine() == Routine::gemm) {
      return {draw_size(recipe().m, a_is_free() && output_is_free()),
              draw_size(recipe().n, b_is_free() && output_is_free())};
    }
    if (is_rank_update(routine())) {
      return {0, draw_size(recipe().n, all_free)};
    }
    if (!b_is_free() || !output_is_free()) {
      return {recipe().m, recipe().n};
    }
    const bool left = recipe().side.value == Side::left;
    const Index order = draw_size(left ? recipe().m : recipe().n, all_free);
    const Index width = draw_size(left ? recipe().n : recipe().m, true);
    return problem_.side[target] == Side::left ? Sizes{order, width} : Sizes{width, order};
  }

  void lay_out_operands() {
    std::vector<Sizes> sizes;
    std::vector<Shape> a;
    std::vector<Shape> b;
    std::vector<Shape> output;
    for (Index target = 0; target < outputs_; ++target) {
      sizes.push_back(draw_output_sizes(target));
      output.push_back(shapes_of(routine(), Side::left, sizes.back()).output);
    }
    for (Index i = 0; i < problem_.count; ++i) {
      Sizes item = sizes[problem_.targets[i]];
      item.k = draw_size(recipe().k, a_is_free() && b_is_free());
      const Shapes shapes = shapes_of(routine(), problem_.side[i], item);
      a.push_back(shapes.a);
      b.push_back(shapes.b);
    }

    const Type type = recipe().type;
    const Shapes common =
        shapes_of(routine(), recipe().side.value, {recipe().m, recipe().n, recipe().k});
    // A triangle that overlaps itself has its diagonal's values off the diagonal too, and then the
    // solution may grow like 3^order.
    const bool may_overflow = routine() == Routine::trsm && std::max(recipe().m, recipe().n) > 32;
    problem_.a = lay_out(type, recipe().a, common.a, a,
                         may_overflow ? Overlap::between_items : Overlap::any, random_);
    if (has_input_b(routine())) {
      problem_.b = lay_out(type, recipe().b, common.b, b, Overlap::any, random_);
    }
    problem_.output = lay_out(type, recipe().output, common.output, output, Overlap::none, random_);
  }

  void fill(Operand& operand, const View& view) {
    for (Index col = 0; col < view.cols; ++col) {
      for (Index row = 0; row < view.rows; ++row) {
        operand.set(view, row, col, draw_element());
      }
    }
  }

  void fill_off_diagonal(Operand& operand, const View& view, Uplo uplo, double scale) {
    for (Index col = 0; col < view.cols; ++col) {
      for (Index row = 0; row < view.rows; ++row) {
        if (row != col && in_triangle(uplo, row, col)) {
          operand.set(view, row, col, scale * draw_element());
        }
      }
    }
  }

  /// A Hermitian diagonal keeps the poison in its imaginary parts.
  void fill_diagonal(Operand& operand, const View& view) {
    const Type type = is_hermitian(routine()) ? real_type(operand.type) : operand.type;
    for (Index i = 0; i < view.rows; ++i) {
      store(type, &operand.memory[operand.locate(view, i, i)], draw_element());
    }
  }

  void fill_inputs() {
    for (Index i = 0; i < problem_.count; ++i) {
      if (!problem_.reads_inputs(i)) {
        continue;
      }
      const View& a = problem_.a.items[i];
      if (has_side(routine())) {
        // At any order this keeps a solution below 1e10, yet the matrix far from dominant.
        const double scale = std::min(1.0, 8.0 / static_cast<double>(a.rows));
        fill_off_diagonal(problem_.a, a, problem_.uplo[i], routine() == Routine::trsm ? scale : 1);
      } else {
        fill(problem_.a, a);
      }
      if (has_input_b(routine())) {
        fill(problem_.b, problem_.b.items[i]);
      }
    }
    // Diagonals come last, so that no item that shares their memory makes them small.
    for (Index i = 0; i < problem_.count && has_side(routine()); ++i) {
      const bool unit = is_triangular(routine()) && problem_.diag[i] == Diag::unit;
      if (problem_.reads_inputs(i) && !unit) {
        fill_diagonal(problem_.a, problem_.a.items[i]);
      }
    }
  }

  void fill_outputs() {
    const Scalars& factor = is_triangular(routine()) ? problem_.alpha : problem_.beta;
    for (Index target = 0; target < outputs_; ++target) {
      const View& view = problem_.output.items[target];
      if (factor[target] == 0.0) {
        continue;
      }
      if (is_rank_update(routine())) {
        fill_off_diagonal(problem_.output, view, problem_.uplo[target], 1);
        fill_diagonal(problem_.output, view);
      } else {
        fill(problem_.output, view);
      }
    }
  }

  void drop_unused_pointers() {
    for (Operand* input : {&problem_.a, &problem_.b}) {
      for (Index i = 0; i < std::ssize(input->items); ++i) {
        // An indirect alpha is unknown when the call is checked, so its zeros excuse nothing.
        input->items[i].null = input->items[i].empty() ||
                               problem_.output.items[problem_.targets[i]].empty() ||
                               (problem_.alpha[i] == 0.0 && !problem_.alpha.indirect);
      }
    }
    for (View& view : problem_.output.items) {
      view.null = view.empty();
    }
    for (Operand* operand : {&problem_.a, &problem_.b, &problem_.output}) {
      operand->first.null =
          !operand->items.empty() && std::ranges::all_of(operand->items, &View::null);
    }
  }

  Random random_;
  Problem problem_;
  Index outputs_ = 0;
};

}  // namespace

Bytes Scalars::bytes() const {
  Bytes array(values.size() * size_of(type));
  for (std::size_t i = 0; i < values.size(); ++i) {
    store(type, &array[i * size_of(type)], values[i]);
  }
  return array;
}

Problem generate(const Recipe& recipe) { return Generator{recipe}.run(); }

}  // namespace shoal::validation
