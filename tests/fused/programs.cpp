#include "fused/programs.hpp"

#include <shoal/fuse.hpp>

#include "fused/exact.hpp"
#include "fused/program.hpp"
#include "testkit/lapack/factors.hpp"

namespace shoal::testkit {
namespace {

bool has_info(const Problem& problem) { return !problem.routine().spans.empty(); }

/// Whether the body has a factorisation that fails in about half of the items. It is the first.
bool may_fail(const Problem& problem, Index m, Index n) {
  return has_info(problem) && problem.recipe.seed % 3 == 0 && m > 0 && n > 0;
}

/// The values are A, B, S and Y, and with `info` U before Y.
template <bool Complex, class M>
void body(const Problem& problem, std::vector<M>& values) {
  using Program = RandomProgram<M, Complex>;
  const bool fails = may_fail(problem, values.back().rows(), values.back().cols());
  const M root = fails ? cholesky(Program::deciding_number(values[2])) : M(0);
  const std::vector<M> read(values.begin(), values.end() - 1);
  Program program(problem.recipe.seed, read);
  const M y = program.result(values.back());
  if (has_info(problem)) {
    values.back() = fails ? y + root : y;
    values[3] = program.result(values[3]);
  } else {
    values.back() = problem.summed() ? y : values.back() + y;
  }
}

// `fuse` is a template on the form of every operand, so this calls what stands behind it.
template <class T>
void call_program(const Arguments& x) {
  const Problem& problem = x.problem;
  std::vector<detail::FusedOperand> operands;
  for (const Role& role : problem.routine().matrices) {
    std::visit([&](const auto& form) { operands.push_back(detail::describe_fused(form)); },
               x.form<T>(role.name));
  }
  const detail::Targets targets{x.targets.data(), std::ssize(x.targets), sizeof(Index), true};
  operands.back().targets = problem.summed() ? &targets : nullptr;
  const auto codes = has_info(problem) ? x.span<std::int32_t>("info") : std::span<std::int32_t>();
  const DeviceSpan<std::int32_t> info(codes);
  const auto record = [&](std::span<detail::Node> nodes) {
    std::vector<shoal::Value<T>> values;
    for (const detail::Node& node : nodes) {
      values.push_back(detail::Access::make<shoal::Value<T>>(node));
    }
    body<detail::is_complex<T>>(problem, values);
    std::ranges::transform(values, nodes.begin(),
                           [](const auto& value) { return detail::Access::state(value); });
  };
  x.queue.run(detail::make_fused(
      x.queue, has_info(problem) ? &detail::Access::state(info) : nullptr, operands, record));
}

void call_program(const Arguments& x) {
  with_type(x.problem.recipe.type, [&]<class T>(T) {
    if constexpr (Computed<T>) {
      call_program<T>(x);
    }
  });
}

std::vector<Exact> exact_results(const Judge& judge, Index item) {
  std::vector<Exact> values;
  for (const Role& role : judge.problem.routine().matrices) {
    values.emplace_back(judge.given(role.name, role.is_result() ? judge.item : item));
  }
  is_complex(judge.type) ? body<true>(judge.problem, values) : body<false>(judge.problem, values);
  return values;
}

void expect_exact(Judge& judge, std::string_view operand, const Exact& wanted) {
  const long double tolerance = 8 * wanted.error * limits(judge.type).unit_roundoff;
  judge.expect(operand, [&](Index i, Index j) { return Bounded{wanted.at(i, j), tolerance}; });
}

void judge_program(Judge& judge) {
  const Dense y = judge.found("Y");
  const bool fails =
      may_fail(judge.problem, y.rows(), y.cols()) && judge.given("S")(0, 0).real() < 0;
  const Index info = entry(judge.found("info"));
  if (!judge.require(info == (fails ? 1 : 0), "info is ", info) || y.rows() * y.cols() == 0) {
    return;
  }
  if (!fails) {
    const std::vector<Exact> values = exact_results(judge, judge.item);
    expect_exact(judge, "U", values[3]);
    return expect_exact(judge, "Y", values[4]);
  }
  for (const Dense& output : {judge.found("U"), y}) {
    for (Index i = 0; i < y.rows() * y.cols(); ++i) {
      judge.require(std::isnan(output(i % y.rows(), i / y.rows()).real()), "an output is not NaN");
    }
  }
}

void judge_summed_program(Judge& judge) {
  Exact total(judge.given("Y"));
  if (judge.sources.empty() || total.rows() * total.cols() == 0) {
    return judge.expect_untouched();
  }
  for (const Index item : judge.sources) {
    const Exact y = exact_results(judge, item).back();
    total = judge.problem.summed() ? total + y : y;
  }
  expect_exact(judge, "Y", total);
}

}  // namespace

std::span<const Routine> random_programs() {
  const Role a{"A", Dim::m, Dim::k};
  const Role b{"B", Dim::k, Dim::n};
  const Role s{"S", Dim::m, Dim::m};
  static const std::array routines{
      Routine{.name = "program",
              .family = Family::lapack,
              .matrices = {a,
                           b,
                           s,
                           {"U", Dim::m, Dim::n, Access::update},
                           {"Y", Dim::m, Dim::n, Access::write}},
              .spans = {info_role(Access::write)},
              .call = call_program,
              .judge = judge_program},
      Routine{.name = "summed_program",
              .family = Family::lapack,
              .matrices = {a, b, s, {"Y", Dim::m, Dim::n, Access::update}},
              .takes = {.summed = true},
              .call = call_program,
              .judge = judge_summed_program}};
  return routines;
}

}  // namespace shoal::testkit
