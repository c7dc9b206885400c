#include "ops/fused/recorder.hpp"

#include <shoal/arguments.hpp>

#include <atomic>

namespace shoal::ops {
namespace {

constinit std::atomic<std::uint64_t> bodies{0};

struct Spelling {
  const char* name;
  int values;
  Formula formula = Formula::copy;  ///< If it goes element by element, or is a determinant.
};

Spelling spelling_of(Verb verb) {
  switch (verb) {
    case Verb::zeros: return {"zeros", 0};
    case Verb::identity: return {"identity", 0};
    case Verb::transposed: return {"transposed", 1};
    case Verb::adjoint: return {"adjoint", 1};
    case Verb::block: return {"block", 1};
    case Verb::diagonal: return {"diagonal", 1};
    case Verb::set: return {"set", 2};
    case Verb::symmetric: return {"symmetric", 1};
    case Verb::hermitian: return {"hermitian", 1};
    case Verb::add: return {"a + b", 2, Formula::add};
    case Verb::subtract: return {"a - b", 2, Formula::subtract};
    case Verb::negate: return {"-a", 1, Formula::negate};
    case Verb::multiply: return {"a * b", 2};
    case Verb::divide: return {"a / s", 2};
    case Verb::times: return {"times", 2, Formula::times};
    case Verb::sqrt: return {"sqrt", 1, Formula::sqrt};
    case Verb::abs: return {"abs", 1, Formula::abs};
    case Verb::exp: return {"exp", 1, Formula::exp};
    case Verb::log: return {"log", 1, Formula::log};
    case Verb::min: return {"min", 2, Formula::min};
    case Verb::max: return {"max", 2, Formula::max};
    case Verb::less: return {"a < b", 2, Formula::less};
    case Verb::less_equal: return {"a <= b", 2, Formula::less_equal};
    case Verb::equal: return {"a == b", 2, Formula::equal};
    case Verb::select: return {"select", 3, Formula::select};
    case Verb::sum: return {"sum", 1};
    case Verb::trace: return {"trace", 1};
    case Verb::norm: return {"norm", 1};
    case Verb::dot: return {"dot", 2};
    case Verb::cholesky: return {"cholesky", 1};
    case Verb::solve_triangular: return {"solve_triangular", 2};
    case Verb::solve_positive: return {"solve_positive", 2};
    case Verb::solve: return {"solve", 2};
    case Verb::inverse: return {"inverse", 1};
    case Verb::determinant: return {"determinant", 1, Formula::determinant};
    case Verb::eigh: return {"eigh", 1};
    case Verb::svd: return {"svd", 1};
    case Verb::qr: return {"qr", 1};
    case Verb::lstsq: return {"lstsq", 2};
    case Verb::factor: return {"a decomposition", 1};
    case Verb::quotient: return {"a / b", 2, Formula::divide};
    case Verb::real: return {"real", 1, Formula::real};
    case Verb::imaginary: return {"imag", 1, Formula::imaginary};
    case Verb::sign_of_determinant: return {"slogdet", 1, Formula::sign};
    case Verb::log_of_determinant: return {"slogdet", 1, Formula::log_determinant};
    case Verb::require_finite: return {"require_finite", 1};
  }
  throw InvalidArgument("the library does not know this step: it is older than the headers");
}

}  // namespace

Recorder::Recorder(const OperandChecker& checker, Index item, ElementType type)
    : checker_(checker), item_(item), body_(++bodies) {
  function_.type = type;
  function_.steps.reserve(16);
}

std::string Recorder::size(StepId id) const { return formatted("{}x{}", at(id).rows, at(id).cols); }

StepId Recorder::own(const char* user, const Node& value) const {
  if (value.body != body_) {
    refuse(value.body == 0 ? "{}: a Value is used before anything was assigned to it"
                           : "{}: a Value comes from another body, or from another call of this "
                             "one; it is valid only in the call that made it",
           user);
  }
  return value.step;
}

void Recorder::admit(const char* name, ElementType type) {
  verb_ = name;
  if (type != function_.type) {
    refuse("{}: the Value is of {}, but the operands are of {}", name, math::name_of(type),
           math::name_of(function_.type));
  }
  if (++steps_ > most_steps) {
    refuse("the body has more than {} steps, which is the limit", most_steps);
  }
}

void Recorder::require_square(StepId a) const {
  if (at(a).rows != at(a).cols) {
    refuse("{}: a is {}, but must be square", verb_, size(a));
  }
}

void Recorder::require_inside(StepId a, Index row, Index col, Index rows, Index cols) const {
  if (std::min({row, col, rows, cols}) < 0 || rows > at(a).rows - row || cols > at(a).cols - col) {
    refuse("{}: a block of {}x{} at ({}, {}) does not lie inside a value of {}", verb_, rows, cols,
           row, col, size(a));
  }
}

void Recorder::require_system(StepId a, StepId b) const {
  require_square(a);
  require_same_rows(a, b);
}

void Recorder::require_same_rows(StepId a, StepId b) const {
  if (at(a).rows != at(b).rows) {
    refuse("{}: a is {} and b is {}, but they need as many rows", verb_, size(a), size(b));
  }
}

bool Recorder::is_upper(Index uplo) const {
  if (uplo != static_cast<Index>(Uplo::lower) && uplo != static_cast<Index>(Uplo::upper)) {
    refuse("{}: uplo is {}, not Uplo::lower or Uplo::upper", verb_, uplo);
  }
  return uplo == static_cast<Index>(Uplo::upper);
}

StepId Recorder::add(Step step) {
  if (step.rows < 0 || step.cols < 0) {
    refuse("{}: a size of {}x{} is negative", verb_, step.rows, step.cols);
  }
  if (Index elements = 0;
      __builtin_mul_overflow(step.rows, step.cols, &elements) || elements > most_elements) {
    refuse("{}: a value of {}x{} has more than {} elements, which is the limit", verb_, step.rows,
           step.cols, most_elements);
  }
  if (step.kind != Step::Kind::input) {
    step.shared = std::ranges::all_of(
        step.inputs, [&](StepId input) { return input == no_step || at(input).shared; });
  }
  function_.steps.push_back(step);
  return static_cast<StepId>(function_.steps.size() - 1);
}

StepId Recorder::add_check(Step step) {
  step.failure = reports_pivots_ ? step.failure : ++failures_;
  const StepId id = add(step);
  if (at(step.inputs[0]).rows > 0) {
    checks_.push_back(id);
  }
  return id;
}

Node Recorder::parameter(const char* name, const Port& port) {
  verb_ = name;
  Step step{Step::Kind::input, port.rows, port.cols};
  step.row = std::ssize(function_.ports);
  step.shared = port.shared;
  function_.ports.push_back(port);
  return node(add(step));
}

Node Recorder::constant(ElementType type, math::Number number) {
  admit("a number", type);
  Step step{Step::Kind::constant};
  step.bits = {std::bit_cast<std::uint64_t>(number.real()),
               std::bit_cast<std::uint64_t>(number.imag())};
  return node(add(step));
}

Node Recorder::apply(Verb verb, ElementType type, const std::array<Node, 3>& values,
                     const std::array<Index, 4>& numbers) {
  const Spelling spelling = spelling_of(verb);
  admit(spelling.name, type);
  std::array ids{no_step, no_step, no_step};
  for (int i = 0; i < spelling.values; ++i) {
    ids[i] = own(verb_, values[i]);
  }
  return node(step_for(verb, ids, numbers));
}

StepId Recorder::step_for(Verb verb, const std::array<StepId, 3>& values,
                          const std::array<Index, 4>& numbers) {
  using Kind = Step::Kind;
  const auto [a, b, c] = values;
  const bool complex = math::is_complex(function_.type);
  switch (verb) {
    case Verb::zeros: return add({Kind::zeros, numbers[0], numbers[1]});
    case Verb::identity: return add({Kind::identity, numbers[0], numbers[1]});
    case Verb::transposed: return turn(a, true, false);
    case Verb::adjoint: return turn(a, true, complex);
    case Verb::block:
      require_inside(a, numbers[0], numbers[1], numbers[2], numbers[3]);
      return block(a, numbers[0], numbers[1], numbers[2], numbers[3]);
    case Verb::diagonal: return diagonal(a);
    case Verb::set:
      require_inside(a, numbers[0], numbers[1], at(b).rows, at(b).cols);
      return at(b).rows == 0 || at(b).cols == 0
                 ? a
                 : add({Kind::set, at(a).rows, at(a).cols, values, numbers[0], numbers[1]});
    case Verb::symmetric:
    case Verb::hermitian: {
      require_square(a);
      Step step{Kind::mirror, at(a).rows, at(a).cols, values};
      step.conjugates = complex && verb == Verb::hermitian;
      step.inputs[0] = is_upper(numbers[0]) ? turn(a, true, step.conjugates) : a;
      return add(step);
    }
    case Verb::multiply: return multiply(a, b);
    case Verb::divide:
      if (!at(b).is_scalar()) {
        refuse("{}: a is {} and s is {}, but s must be 1x1", verb_, size(a), size(b));
      }
      return pointwise(Formula::divide, values);
    case Verb::sum: return reduce(Kind::sum, a);
    case Verb::trace: require_square(a); return reduce(Kind::sum, diagonal(a));
    case Verb::norm: return reduce(Kind::norm, a);
    case Verb::dot:
      if (at(a).rows != at(b).rows || at(a).cols != at(b).cols) {
        refuse("{}: a is {} and b is {}, but they must be of one size", verb_, size(a), size(b));
      }
      return reduce(Kind::sum, pointwise(Formula::times, {turn(a, false, complex), b, no_step}));
    case Verb::cholesky: require_square(a); return cholesky(a);
    case Verb::solve_triangular: {
      require_system(a, b);
      Step step{Kind::solve_triangular, at(b).rows, at(b).cols, values};
      step.transposes = is_upper(numbers[0]);
      return add_check(step);
    }
    case Verb::solve_positive: {
      require_system(a, b);
      const StepId factor = cholesky(a);
      return add({Kind::solve_cholesky, at(b).rows, at(b).cols, {factor, b, no_step}});
    }
    case Verb::solve: require_system(a, b); return solve_lu(a, b);
    case Verb::inverse: require_square(a); return solve_lu(a, no_step);
    case Verb::determinant:
    case Verb::sign_of_determinant:
    case Verb::log_of_determinant:
      require_square(a);
      return determinant(a, spelling_of(verb).formula);
    case Verb::require_finite:
      keeps_checks_ = true;
      require_finite(node(a), 0);
      return a;
    case Verb::eigh: require_square(a); return decompose(math::Decompose::eigh, a, b);
    case Verb::svd: return decompose(math::Decompose::svd, a, b);
    case Verb::qr: return decompose(math::Decompose::qr, a, b);
    case Verb::lstsq: require_same_rows(a, b); return decompose(math::Decompose::lstsq, a, b);
    case Verb::factor: return factor(a, static_cast<Factor>(numbers[0]));
    case Verb::add:
    case Verb::subtract:
    case Verb::negate:
    case Verb::times:
    case Verb::quotient:
    case Verb::real:
    case Verb::imaginary:
    case Verb::sqrt:
    case Verb::abs:
    case Verb::exp:
    case Verb::log:
    case Verb::min:
    case Verb::max:
    case Verb::less:
    case Verb::less_equal:
    case Verb::equal:
    case Verb::select: break;
  }
  return pointwise(spelling_of(verb).formula, values);
}

StepId Recorder::turn(StepId a, bool transposes, bool conjugates) {
  Step step{Step::Kind::turn, at(a).rows, at(a).cols, {a, no_step, no_step}};
  step.transposes = transposes;
  step.conjugates = conjugates;
  if (transposes) {
    std::swap(step.rows, step.cols);
  }
  return transposes || conjugates ? add(step) : a;
}

// A block of what a recent `set` has put in does not depend on the value around it.
StepId Recorder::block(StepId a, Index row, Index col, Index rows, Index cols) {
  constexpr int most_looks = 256;
  StepId whole = a;
  for (int looks = 0; looks < most_looks && at(whole).kind == Step::Kind::set; ++looks) {
    const Step& set = at(whole);
    const Index down = row - set.row;
    const Index across = col - set.col;
    const Step& part = at(set.inputs[1]);
    if (down >= 0 && across >= 0 && down + rows <= part.rows && across + cols <= part.cols) {
      return add({Step::Kind::block, rows, cols, {set.inputs[1], no_step, no_step}, down, across});
    }
    if (down < part.rows && across < part.cols && down + rows > 0 && across + cols > 0) {
      break;
    }
    whole = set.inputs[0];
  }
  return add({Step::Kind::block, rows, cols, {a, no_step, no_step}, row, col});
}

StepId Recorder::diagonal(StepId a) {
  return add({Step::Kind::diagonal, std::min(at(a).rows, at(a).cols), 1, {a, no_step, no_step}});
}

StepId Recorder::pointwise(Formula formula, const std::array<StepId, 3>& values) {
  StepId widest = values[0];
  for (const StepId id : values) {
    if (id == no_step || at(id).is_scalar()) {
      continue;
    }
    if (!at(widest).is_scalar() &&
        (at(widest).rows != at(id).rows || at(widest).cols != at(id).cols)) {
      refuse("{}: one value is {} and another {}, but they must be of one size, or 1x1", verb_,
             size(widest), size(id));
    }
    widest = id;
  }
  Step step{Step::Kind::pointwise, at(widest).rows, at(widest).cols, values};
  step.formula = formula;
  return add(step);
}

StepId Recorder::multiply(StepId a, StepId b) {
  if (at(a).is_scalar() || at(b).is_scalar()) {
    return pointwise(Formula::times, {a, b, no_step});
  }
  if (at(a).cols != at(b).rows) {
    refuse("{}: a is {} and b is {}, but the product needs as many columns in a as rows in b",
           verb_, size(a), size(b));
  }
  return at(a).cols == 0 ? add({Step::Kind::zeros, at(a).rows, at(b).cols})
                         : add({Step::Kind::product, at(a).rows, at(b).cols, {a, b, no_step}});
}

StepId Recorder::reduce(Step::Kind kind, StepId a) {
  return at(a).rows == 0 || at(a).cols == 0 ? add({Step::Kind::zeros})
                                            : add({kind, 1, 1, {a, no_step, no_step}});
}

StepId Recorder::cholesky(StepId a) {
  return add_check({Step::Kind::cholesky, at(a).rows, at(a).cols, {a, no_step, no_step}});
}

// If an input is empty, so is the step: nothing is then computed or checked.
StepId Recorder::decompose(math::Decompose action, StepId a, StepId b) {
  const bool empty = at(a).rows == 0 || at(a).cols == 0 || (b != no_step && at(b).cols == 0);
  Step step{Step::Kind::decompose, empty ? 0 : 1, 1, {a, b, no_step}};
  step.action = action;
  step.has_vectors = action == math::Decompose::qr || action == math::Decompose::lstsq;
  return add_check(step);
}

StepId Recorder::factor(StepId decomposition, Factor which) {
  const auto [rows, cols] = function_.size_of(at(decomposition), which);
  Step step{Step::Kind::factor, rows, cols, {decomposition, no_step, no_step}};
  step.factor = which;
  return add(at(decomposition).rows == 0 ? Step{Step::Kind::zeros, rows, cols} : step);
}

StepId Recorder::lu(StepId a) {
  if (const auto known = factors_.find(a); known != factors_.end()) {
    return known->second;
  }
  return factors_[a] = add({Step::Kind::lu, at(a).rows, at(a).cols, {a, no_step, no_step}});
}

StepId Recorder::solve_lu(StepId a, StepId b) {
  const StepId factors = lu(a);
  const StepId check = add_check({Step::Kind::check_lu, 1, 1, {factors, no_step, no_step}});
  return add(
      {Step::Kind::solve_lu, at(a).rows, at(b != no_step ? b : a).cols, {factors, b, check}});
}

StepId Recorder::determinant(StepId a, Formula formula) {
  if (at(a).rows == 0) {
    return constant(function_.type, formula == Formula::log_determinant ? 0 : 1).step;
  }
  Step step{Step::Kind::determinant, 1, 1, {lu(a), no_step, no_step}};
  step.formula = formula;
  return add(step);
}

void Recorder::require_finite(const Node& value, std::int32_t code) {
  if (!function_.refuses_infinities) {
    return;
  }
  const StepId zero_or_nan =
      reduce(Step::Kind::sum, pointwise(Formula::subtract, {value.step, value.step, no_step}));
  Step step{Step::Kind::check_finite, 1, 1, {zero_or_nan, no_step, no_step}};
  step.failure = code;
  add_check(step);
}

// The parameters are the first steps.
void Recorder::assign(std::size_t operand, const char* name, const Node& value) {
  Port& port = function_.ports[operand];
  if (own(name, value) == static_cast<StepId>(operand)) {
    return;
  }
  if (value.rows != port.rows || value.cols != port.cols) {
    refuse("{} is {}x{}, but is assigned a value of {}", name, port.rows, port.cols,
           size(value.step));
  }
  port.assigned = true;
  port.output = value.step;
}

// A body that assigns nothing is there for its checks.
Function Recorder::finish() && {
  if (!keeps_checks_ && std::ranges::any_of(function_.ports, &Port::assigned)) {
    checks_.clear();
  }
  keep_needed(function_, checks_);
  return std::move(function_);
}

}  // namespace shoal::ops
