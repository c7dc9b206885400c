#include "validation/lapack_problem.hpp"

#include "validation/text.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace shoal::validation {
namespace {

// Makes one matrix of a temper, by columns.
class Tempering {
 public:
  Tempering(Type type, Shape shape, bool definite, Random& random)
      : type_(type),
        m_(shape.rows),
        n_(shape.cols),
        definite_(definite),
        random_(random),
        values_(m_ * n_) {}

  Value& at(Index i, Index j) { return values_[i + j * m_]; }

  /// Returns the `info` that the matrix is sure to get.
  Index make(Temper temper) {
    const Limits range = limits(type_);
    const Index order = std::min(m_, n_);
    const double tiny = range.smallest_normal / range.unit_roundoff / 4;
    const Index bad = random_.between(0, order - 1);
    switch (temper) {
      case Temper::ill_conditioned:
        with_spectrum(1, 10 * range.unit_roundoff * static_cast<double>(definite_ ? order : 1));
        return 0;
      case Temper::near_underflow: with_spectrum(tiny, 0.5); return 0;
      case Temper::near_overflow: with_spectrum(1 / tiny, 0.5); return 0;
      default: definite_ ? with_spectrum(1, 0.01) : at_random(); break;
    }
    if (temper == Temper::badly_scaled) {
      scale_lines();
    } else if (temper == Temper::pivot_heavy && !definite_) {
      for (Index j = 0; j < order; ++j) {
        at(j, j) *= 1e-6;
        at((j + 1 + bad) % m_, j) *= 1e3;
      }
    } else if (temper == Temper::singular) {
      std::fill_n(&at(definite_ ? bad : 0, bad), definite_ ? 1 : m_, definite_ ? -1 : 0);
      return bad + 1;
    } else if (temper == Temper::not_finite) {
      const Index col = random_.between(0, bad);
      at(bad, col) = at(col, bad) = definite_ || random_.one_in(2)
                                        ? std::numeric_limits<double>::quiet_NaN()
                                        : std::numeric_limits<double>::infinity();
      return definite_ ? bad + 1 : 0;
    }
    return 0;
  }

 private:
  Value draw() {
    const double real = random_.number();
    return {real, is_complex(type_) ? random_.number() : 0};
  }

  void at_random() {
    std::ranges::generate(values_, [&] { return draw(); });
  }

  // Singular values that fall evenly on a logarithmic scale, between reflections.
  void with_spectrum(double largest, double ratio) {
    const Index order = std::min(m_, n_);
    for (Index k = 0; k < order; ++k) {
      at(k, k) = std::pow(
          ratio, static_cast<double>(k) / static_cast<double>(std::max<Index>(order - 1, 1)));
    }
    for (int round = 0; round < 3; ++round) {
      const std::vector<Value> v = unit_vector(m_);
      reflect(v, false);
      reflect(definite_ ? v : unit_vector(n_), true);
    }
    for (Value& value : values_) {
      value *= largest;
    }
  }

  std::vector<Value> unit_vector(Index size) {
    std::vector<Value> v(size);
    double squares = 0;
    for (Value& value : v) {
      squares += std::norm(value = draw());
    }
    for (Value& value : v) {
      value /= std::sqrt(squares);
    }
    return v;
  }

  void reflect(const std::vector<Value>& v, bool from_right) {
    for (Index line = 0; line < (from_right ? m_ : n_); ++line) {
      Value sum = 0;
      for (Index k = 0; k < std::ssize(v); ++k) {
        sum += from_right ? at(line, k) * v[k] : std::conj(v[k]) * at(k, line);
      }
      for (Index k = 0; k < std::ssize(v); ++k) {
        (from_right ? at(line, k) : at(k, line)) -=
            2.0 * sum * (from_right ? std::conj(v[k]) : v[k]);
      }
    }
  }

  void scale_lines() {
    const Index most = real_type(type_) == Type::f32 ? 18 : 150;
    std::vector<int> exponents(m_ + n_);
    std::ranges::generate(exponents,
                          [&] { return static_cast<int>(random_.between(-most, most)); });
    for (Index j = 0; j < n_; ++j) {
      for (Index i = 0; i < m_; ++i) {
        at(i, j) *= std::ldexp(1.0, exponents[i] + exponents[definite_ ? j : m_ + j]);
      }
    }
  }

  Type type_;
  Index m_;
  Index n_;
  bool definite_;
  Random& random_;
  std::vector<Value> values_;
};

class LapackGenerator {
 public:
  explicit LapackGenerator(const LapackRecipe& recipe)
      : recipe_(recipe), random_(recipe.seed * 64 + static_cast<std::uint64_t>(recipe.routine)) {
    problem_.routine = recipe.routine;
    problem_.recipe.type = recipe.type;
    problem_.recipe.seed = recipe.seed;
    problem_.count = recipe.count;
  }

  LapackProblem run() && {
    lay_out_operands();
    problem_.uplo = draw_option({Uplo::lower, Uplo::upper}, !shared_);
    problem_.op = draw_option({Op::none, Op::transpose, Op::adjoint}, true);
    for (Index item = 0; item < std::ssize(problem_.a.items); ++item) {
      fill_matrix(item);
    }
    for (Index item = 0; !problem_.only_factors() && !problem_.inverts() && item < recipe_.count;
         ++item) {
      fill_right_hand_sides(item);
    }
    problem_.b.memory.assign(
        4 * (problem_.pivots_start() + problem_.pivots + LapackProblem::margin), std::byte{0x5a});
    return std::move(problem_);
  }

 private:
  template <class Enum>
  PerItem<Enum> draw_option(std::initializer_list<Enum> choices, bool may_vary) {
    PerItem<Enum> option{may_vary && !recipe_.plain && random_.one_in(4), {}};
    for (Index i = 0; i < (option.per_item ? recipe_.count : 1); ++i) {
      option.values.push_back(random_.pick(choices));
    }
    return option;
  }

  OperandRecipe draw_operand(bool may_be_lone) {
    OperandRecipe operand = random_operand_recipe(recipe_.type, random_);
    if (recipe_.plain) {
      operand = {.layout = random_.pick(std::span{all_layouts}.first(4))};
    }
    if (recipe_.mixed || (operand.form == Form::lone && !may_be_lone)) {
      operand.form = Form::range;
    }
    return operand;
  }

  void lay_out_operands() {
    const bool swaps = recipe_.routine == LapackRoutine::laswp;
    const bool square = recipe_.routine != LapackRoutine::getrf && !swaps;
    const auto size = [&](Index most) { return recipe_.mixed ? random_.between(0, most) : most; };
    std::vector<Shape> a;
    std::vector<Shape> x;
    for (Index item = 0; item <= recipe_.count; ++item) {
      const Index rows = size(recipe_.shape.rows);
      a.push_back({rows, square ? rows : size(recipe_.shape.cols)});
      x.push_back({rows, problem_.inverts() ? rows : size(recipe_.right_hand_sides)});
    }
    const OperandRecipe of_a =
        draw_operand(recipe_.count == 1 || (!problem_.only_factors() && !swaps));
    shared_ = of_a.form == Form::lone;
    problem_.a = lay_out(recipe_.type, of_a, a.back(),
                         std::span{a}.first(shared_ ? 1 : recipe_.count), Overlap::none, random_);
    if (!problem_.only_factors()) {
      problem_.output = lay_out(recipe_.type, draw_operand(recipe_.count == 1), x.back(),
                                std::span{x}.first(recipe_.count), Overlap::none, random_);
    }
  }

  void fill_matrix(Index item) {
    const View& view = problem_.a.items[item];
    const bool definite = problem_.is_cholesky();
    // A lone item is there to be solved with.
    const Temper temper = random_.pick(std::span{all_tempers}.first(recipe_.count == 1 ? 6 : 8));
    Tempering matrix(recipe_.type, {view.rows, view.cols}, definite, random_);
    problem_.planted.push_back({temper, view.empty() ? 0 : matrix.make(temper), problem_.pivots});
    problem_.pivots += definite ? 0 : std::min(view.rows, view.cols);
    for (Index j = 0; j < view.cols; ++j) {
      for (Index i = 0; i < view.rows; ++i) {
        if (definite && i == j) {  // its imaginary part must not be used
          problem_.a.set(view, i, j, {matrix.at(i, j).real(), std::nan("")});
        } else if (!definite || in_triangle(problem_.uplo[item], i, j)) {
          problem_.a.set(view, i, j, matrix.at(i, j));
        }
      }
    }
  }

  // Of the size of A's elements, so that the solution stays in range.
  void fill_right_hand_sides(Index item) {
    const View& view = problem_.output.items[item];
    const Temper temper = problem_.planted[shared_ ? 0 : item].temper;
    const double scale =
        !view.empty() && (temper == Temper::near_overflow || temper == Temper::near_underflow) &&
                !problem_.a.items[shared_ ? 0 : item].empty()
            ? std::abs(problem_.a.get(problem_.a.items[shared_ ? 0 : item], 0, 0).real())
            : 1;
    for (Index j = 0; j < view.cols; ++j) {
      for (Index i = 0; i < view.rows; ++i) {
        const double real = random_.number();
        problem_.output.set(view, i, j, scale * Value{real, random_.number()});
      }
    }
  }

  LapackRecipe recipe_;
  Random random_;
  LapackProblem problem_;
  bool shared_ = false;
};

}  // namespace

std::string_view name(LapackRoutine routine) {
  constexpr std::array names{"potrf", "potrs", "potri", "getrf", "getrs", "getri", "laswp"};
  return names.at(static_cast<std::size_t>(routine));
}

LapackProblem generate(const LapackRecipe& recipe) { return LapackGenerator{recipe}.run(); }

LapackRecipe random_recipe(LapackRoutine routine, Type type, std::uint64_t seed, Index max_size) {
  Random random{~seed};
  LapackRecipe recipe{routine, type, seed, {}};
  recipe.shape.rows = random.between(0, max_size);
  recipe.shape.cols = random.one_in(2) ? recipe.shape.rows : random.between(0, max_size);
  recipe.right_hand_sides = random.one_in(2) ? 1 : random.between(0, 12);
  recipe.count = random.between(0, random.one_in(4) ? 40 : 9);
  recipe.mixed = random.one_in(3);
  return recipe;
}

std::string describe(const LapackProblem& problem) {
  return concat(name(problem.routine), ' ', name(problem.recipe.type), ", seed ",
                problem.recipe.seed, ", ", problem.count, " items", describe("A", problem.a),
                problem.only_factors() ? "" : describe("B", problem.output));
}

}  // namespace shoal::validation
