#include "calls/tape.hpp"

#include <nanobind/stl/complex.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <map>

namespace shoal::python {
namespace {

detail::Verb verb_named(std::string_view name) {
  using enum detail::Verb;
  static const auto* const verbs =
      new std::map<std::string_view, detail::Verb>{{"zeros", zeros},
                                                   {"identity", identity},
                                                   {"transposed", transposed},
                                                   {"adjoint", adjoint},
                                                   {"block", block},
                                                   {"diagonal", diagonal},
                                                   {"set", set},
                                                   {"symmetric", symmetric},
                                                   {"hermitian", hermitian},
                                                   {"add", add},
                                                   {"subtract", subtract},
                                                   {"negate", negate},
                                                   {"multiply", multiply},
                                                   {"times", times},
                                                   {"quotient", quotient},
                                                   {"sqrt", sqrt},
                                                   {"abs", abs},
                                                   {"real", real},
                                                   {"imaginary", imaginary},
                                                   {"exp", exp},
                                                   {"log", log},
                                                   {"min", min},
                                                   {"max", max},
                                                   {"less", less},
                                                   {"less_equal", less_equal},
                                                   {"equal", equal},
                                                   {"select", select},
                                                   {"sum", sum},
                                                   {"norm", norm},
                                                   {"cholesky", cholesky},
                                                   {"solve_triangular", solve_triangular},
                                                   {"solve_positive", solve_positive},
                                                   {"solve", solve},
                                                   {"inverse", inverse},
                                                   {"determinant", determinant},
                                                   {"sign_of_determinant", sign_of_determinant},
                                                   {"log_of_determinant", log_of_determinant},
                                                   {"eigh", eigh},
                                                   {"svd", svd},
                                                   {"qr", qr},
                                                   {"factor", factor},
                                                   {"require_finite", require_finite}};
  return verbs->at(name);
}

template <class T, std::size_t Count>
std::array<T, Count> padded(nb::handle numbers) {
  std::array<T, Count> all{};
  for (std::size_t i = 0; i < nb::len(numbers); ++i) {
    all.at(i) = nb::cast<T>(numbers[i]);
  }
  return all;
}

}  // namespace

Tape::Tape(const nb::iterable& steps, const nb::iterable& outputs,
           std::vector<std::string> complaints)
    : complaints_(std::move(complaints)) {
  for (const nb::handle given : steps) {
    Step& step = steps_.emplace_back();
    if (const auto name = nb::cast<std::string_view>(given[0]); name == "number") {
      step.number = nb::cast<std::complex<double>>(given[2]);
    } else {
      step.verb = verb_named(name);
      step.values = padded<std::size_t, 3>(given[1]);
      step.numbers = padded<Index, 4>(given[2]);
      checks_input_ |= step.verb == detail::Verb::require_finite;
    }
  }
  for (const nb::handle given : outputs) {
    const auto shape = nb::cast<Shape>(given[1]);
    const auto kind = nb::cast<std::string_view>(given[2]);
    outputs_.push_back({nb::cast<std::size_t>(given[0]),
                        {shape.empty() ? 1 : shape[0], shape.size() < 2 ? 1 : shape[1],
                         !shape.empty(), shape.size() > 1},
                        kind == "count"  ? Kind::count
                        : kind == "real" ? Kind::real
                                         : Kind::own});
  }
}

void Tape::replay(detail::ElementType type, std::vector<detail::Node> inputs,
                  std::span<detail::Node> outputs) const {
  std::vector<detail::Node> values = std::move(inputs);
  values.reserve(values.size() + steps_.size());
  for (const Step& step : steps_) {
    const auto [a, b, c] = step.values;
    values.push_back(step.verb
                         ? detail::record(*step.verb, type,
                                          {values.at(a), values.at(b), values.at(c)}, step.numbers)
                         : detail::record(type, step.number));
  }
  for (std::size_t k = 0; k < outputs_.size(); ++k) {
    outputs[k] = values.at(outputs_[k].value);
  }
}

}  // namespace shoal::python
