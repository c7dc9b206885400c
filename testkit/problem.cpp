#include "testkit/problem.hpp"

#include "testkit/random.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace shoal::testkit {
namespace {

class Generator {
 public:
  explicit Generator(const Recipe& recipe)
      : random_(recipe.seed), problem_{recipe}, routine_(*recipe.routine) {}

  Problem run() && {
    draw_targets();
    draw_arguments();
    draw_sizes();
    for (std::size_t i = 0; i < routine_.matrices.size(); ++i) {
      add_operand(routine_.matrices[i], recipe_.operands[i], recipe_.timed);
    }
    for (const Role& span : routine_.spans) {
      add_operand(span, {.margin = recipe_.operands.back().margin / 16 * 16}, true);
    }
    for (Operand& operand : problem_.operands) {
      recipe_.timed ? fill_all(operand) : fill_what_is_read(operand);
    }
    if (!routine_.factorisation.empty()) {
      routine_named(routine_.factorisation).generate(problem_, random_);
    }
    if (routine_.generate != nullptr) {
      routine_.generate(problem_, random_);
    }
    if (recipe_.nulls) {
      drop_unused_pointers();
    }
    return std::move(problem_);
  }

 private:
  /// Whether `holds(role, form)` for any matrix.
  template <class Predicate>
  [[nodiscard]] bool any_matrix(Predicate holds) const {
    for (std::size_t i = 0; i < routine_.matrices.size(); ++i) {
      if (holds(routine_.matrices[i], recipe_.operands[i].form)) {
        return true;
      }
    }
    return false;
  }

  /// Whether items can differ in a size, which takes a range for every matrix that has it.
  [[nodiscard]] bool is_free(Dim dim) const {
    return !any_matrix([dim](const Role& role, Form form) {
      const auto is_it = [dim](Dim own) {
        const bool is_least =
            own == Dim::min_mn || own == Dim::left_vectors || own == Dim::right_vectors;
        return own == dim || (is_least && dim != Dim::k);
      };
      return form != Form::range && (is_it(role.rows) || is_it(role.cols));
    });
  }

  /// Whether one matrix, or its factorisation, serves all items.
  [[nodiscard]] bool shares_factors() const {
    return (!routine_.factorisation.empty() || routine_.matrices.front().tempered) &&
           recipe_.operands.front().form == Form::lone;
  }

  void draw_targets() {
    const bool single = any_matrix([](const Role& role, Form form) {
                          return form == Form::lone && !role.may_be_shared();
                        }) ||
                        !any_matrix([](const Role&, Form form) { return form != Form::lone; });
    outputs_ = single ? 1 : recipe_.sums.value_or(recipe_.count);
    problem_.count = problem_.summed() ? recipe_.count : outputs_;
    problem_.targets.resize(problem_.count);
    std::iota(problem_.targets.begin(), problem_.targets.end(), 0);
    if (problem_.summed()) {
      for (Index& target : problem_.targets) {  // a benchmark leaves no output idle
        target = recipe_.timed && target < outputs_ ? target : random_.between(0, outputs_ - 1);
      }
      random_.shuffle(problem_.targets);
    }
  }

  template <class Enum, class Choices>
  PerItem<Enum> draw_option(bool taken, OptionRecipe<Enum> option, const Choices& choices,
                            bool may_vary = true) {
    option = taken ? option : OptionRecipe<Enum>{};
    PerItem<Enum> drawn{option.per_item,
                        std::vector<Enum>(option.per_item ? problem_.count : 1, option.value)};
    if (option.per_item && may_vary) {
      std::ranges::generate(drawn.values, [&] { return random_.pick(choices); });
    }
    return drawn;
  }

  Value draw_scalar(Draw draw, Type type) {
    const Value ordinary = 1.5 * Value{random_.number(), random_.number()};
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

  Scalars draw_scalars(ScalarRole role, ScalarRecipe scalar, Index count) {
    scalar = role.taken() ? scalar : ScalarRecipe{.draw = Draw::one};
    Scalars drawn;
    drawn.type = scalar.real || role.real ? real_type(recipe_.type) : recipe_.type;
    drawn.indirect = is_indirect(scalar.form);
    drawn.per_item = is_per_item(scalar.form);
    drawn.values.resize(drawn.per_item ? count : 1);
    for (Value& value : drawn.values) {
      value = rounded(drawn.type, draw_scalar(scalar.draw, drawn.type));
    }
    return drawn;
  }

  void draw_arguments() {
    const Options& takes = routine_.takes;
    const bool either_side_fits =
        recipe_.size.m == recipe_.size.n || is_free(Dim::k) || (is_free(Dim::m) && is_free(Dim::n));
    problem_.side = draw_option(takes.side, recipe_.side, both_sides, either_side_fits);
    problem_.uplo = draw_option<Uplo>(
        takes.uplo, {recipe_.uplo.value, recipe_.uplo.per_item && !shares_factors()}, both_uplos);
    problem_.diag = draw_option(takes.diag, recipe_.diag, both_diags);
    problem_.op = draw_option(takes.op, recipe_.op, all_ops);
    problem_.alpha = draw_scalars(routine_.alpha, recipe_.alpha, problem_.count);
    problem_.beta = draw_scalars(routine_.beta, recipe_.beta, outputs_);
  }

  Index draw_size(Index largest, bool free) {
    return recipe_.mixed && free && !random_.one_in(4) ? random_.between(0, largest) : largest;
  }

  [[nodiscard]] Extent on_side(Extent size, Side side) const {
    size.k = !routine_.takes.side ? size.k : side == Side::left ? size.m : size.n;
    return size;
  }

  /// The m and n of one output, and a k for it.
  Extent draw_output_size(Index target, bool m_is_free, bool n_is_free, bool k_is_free) {
    const auto [m, n, k] = recipe_.size;
    if (recipe_.ragged) {
      Extent size{random_.between(1, m), random_.between(1, n), random_.between(1, k)};
      size.n = routine_.uses(Dim::m) && routine_.uses(Dim::n) ? size.n : size.m;
      return size;
    }
    if (recipe_.timed) {
      return recipe_.size.at_order(recipe_.mixed ? random_.between(1, m) : m);
    }
    const bool left = recipe_.side.value == Side::left;
    const bool order_is_free = !routine_.takes.side || k_is_free;
    Extent size{draw_size(m, m_is_free && (order_is_free || !left)),
                draw_size(n, n_is_free && (order_is_free || left)), k};
    if (routine_.takes.side && problem_.side[target] != recipe_.side.value && m_is_free) {
      std::swap(size.m, size.n);
    }
    return size;
  }

  void draw_sizes() {
    const std::array free{is_free(Dim::m), is_free(Dim::n), is_free(Dim::k)};
    for (Index target = 0; target < outputs_; ++target) {
      output_sizes_.push_back(draw_output_size(target, free[0], free[1], free[2]));
    }
    for (Index item = 0; item < problem_.count; ++item) {
      Extent size = output_sizes_[problem_.targets[item]];
      size.k = draw_size(size.k, free[2] && !recipe_.timed);
      problem_.sizes.push_back(on_side(size, problem_.side[item]));
    }
  }

  [[nodiscard]] Shape shape_of(const Role& role, Extent size, bool may_be_full) const {
    const auto length = [&](Dim dim) {
      return may_be_full && dim == Dim::left_vectors && recipe_.full_left     ? size.m
             : may_be_full && dim == Dim::right_vectors && recipe_.full_right ? size.n
                                                                              : size[dim];
    };
    return {length(role.rows), length(role.cols)};
  }

  void add_operand(const Role& role, const OperandRecipe& recipe, bool in_order) {
    const Shape common = shape_of(role, on_side(recipe_.size, recipe_.side.value), true);
    const std::vector<Extent>& sizes =
        problem_.summed() && role.is_result() ? output_sizes_ : problem_.sizes;
    // Where sizes are mixed, so are full factors and thin ones.
    const bool some_are_thin = recipe_.mixed && is_free(Dim::m) && is_free(Dim::n);
    std::vector<Shape> shapes(sizes.size());
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      shapes[i] = shape_of(role, sizes[i], !some_are_thin || i % 3 != 1);
    }
    const bool is_plain_input = role.access == Access::read && !role.tempered;
    if (shares_factors() && !role.is_result() && !is_plain_input) {
      shapes = {common};
    }

    Operand& operand = problem_.operands.emplace_back();
    operand.role = role;
    operand.type = role.type(recipe_.type);
    operand.recipe = recipe;
    // A triangle that overlaps itself has its diagonal's values off the diagonal too, and then the
    // solution may grow like 3^order.
    const bool may_overflow = role.inverted && std::max(recipe_.size.m, recipe_.size.n) > 32;
    const Overlap overlap = !is_plain_input ? Overlap::none
                            : may_overflow  ? Overlap::between_items
                                            : Overlap::any;
    in_order ? lay_out_in_order(operand, common, shapes)
             : lay_out(operand, common, shapes, overlap, random_);
  }

  void fill_what_is_read(Operand& operand) {
    poison(operand.type, operand.memory);
    for (Index item = 0; item < std::ssize(operand.items); ++item) {
      if (problem_.reads(operand, item)) {
        const View& view = operand.items[item];
        Part off_diagonal = problem_.part(operand, item);
        off_diagonal.unit = true;
        // At any order this keeps a solution below 1e10, yet the matrix far from dominant.
        const double scale = std::min(1.0, 8.0 / static_cast<double>(view.rows));
        operand.fill(view, off_diagonal, operand.role.inverted ? scale : 1, random_);
      }
    }
    // Diagonals come last, so that no item that shares their memory makes them small. A Hermitian
    // one keeps the poison in its imaginary parts.
    const Structure structure = operand.role.structure;
    const Type type = structure == Structure::hermitian ? real_type(operand.type) : operand.type;
    for (Index item = 0; structure != Structure::general && item < std::ssize(operand.items);
         ++item) {
      const View& view = operand.items[item];
      const bool stored = problem_.reads(operand, item) && !problem_.part(operand, item).unit;
      for (Index i = 0; stored && i < std::min(view.rows, view.cols); ++i) {
        store(type, &operand.memory[operand.locate(view, i, i)],
              {random_.number(), random_.number()});
      }
    }
  }

  /// A triangle gets singular values within about 2% of 1, so that applying it or its inverse a
  /// thousand times scales a vector by less than 2^40 either way.
  void fill_all(Operand& operand) {
    constexpr double departure = 0x1p-7;
    const Index size = size_of(operand.type);
    operand.fill({{std::ssize(operand.memory) / size, 1}, -operand.recipe.margin / size, 1}, {}, 1,
                 random_);
    const Structure structure = operand.role.structure;
    const bool triangular = structure == Structure::triangular;
    for (Index item = 0;
         (triangular || structure == Structure::hermitian) && item < std::ssize(operand.items);
         ++item) {
      const View& view = operand.items[item];
      if (triangular) {
        operand.fill(view, {structure, problem_.uplo[item], true},
                     departure / std::sqrt(static_cast<double>(view.rows)), random_);
      }
      for (Index i = 0; i < std::min(view.rows, view.cols); ++i) {
        const Value old = operand.get(view, i, i);
        const double modulus = 1 + departure * random_.number();
        operand.set(view, i, i,
                    triangular ? old / std::sqrt(std::norm(old)) * modulus : old.real());
      }
    }
  }

  void drop_unused_pointers() {
    for (Operand& operand : std::span{problem_.operands}.first(routine_.matrices.size())) {
      for (Index item = 0; item < std::ssize(operand.items); ++item) {
        View& view = operand.items[item];
        view.null = view.empty();
        if (operand.role.access == Access::read && !problem_.reads(operand, item)) {
          // An indirect alpha is unknown when the call is checked, so its zeros excuse nothing.
          view.null = view.null || !problem_.alpha.indirect ||
                      problem_.output().items[problem_.targets[item]].empty();
        }
      }
      operand.first.null =
          !operand.items.empty() && std::ranges::all_of(operand.items, &View::null);
    }
  }

  Random random_;
  Problem problem_;
  const Recipe& recipe_ = problem_.recipe;
  const Routine& routine_;
  Index outputs_ = 0;
  std::vector<Extent> output_sizes_;
};

}  // namespace

Bytes Scalars::bytes() const {
  Bytes array(values.size() * size_of(type));
  for (std::size_t i = 0; i < values.size(); ++i) {
    store(type, &array[i * size_of(type)], values[i]);
  }
  return array;
}

bool Problem::reads(const Operand& operand, Index item) const {
  const Role& role = operand.role;
  if (operand.items[item].empty() || (role.scale == Scale::alpha && alpha[item] == 0.0) ||
      (role.scale == Scale::beta && beta[item] == 0.0)) {
    return false;
  }
  return role.access == Access::update || role.tempered ||
         (role.access == Access::read && !output().items[targets[item]].empty());
}

std::vector<std::vector<Index>> Problem::items_by_output() const {
  std::vector<std::vector<Index>> lists(output().items.size());
  for (Index item = 0; item < count; ++item) {
    lists[targets[item]].push_back(item);
  }
  return lists;
}

Problem generate(const Recipe& recipe) { return Generator{recipe}.run(); }

}  // namespace shoal::testkit
