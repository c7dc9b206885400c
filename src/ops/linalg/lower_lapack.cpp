// Checks a call of a factorisation or a solve, lowers it and submits it.

#include "api/memory_check.hpp"
#include "api/submit.hpp"
#include "ops/blas/canonical.hpp"
#include "ops/lowering/interner.hpp"
#include "ops/lowering/lists.hpp"
#include "ops/lowering/operand_check.hpp"

#include <shoal/lapack.hpp>

#include <array>
#include <limits>
#include <tuple>

namespace shoal::ops {
namespace {

struct LapackTraits {
  const char* name;
  Lapack::Action action;
  const char* output;
  bool inverts = false;
};

/// In the order of `LapackRoutine`.
constexpr std::array<LapackTraits, 7> lapack_routines{{
    {"potrf", Lapack::Action::cholesky, "A"},
    {"potrs", Lapack::Action::solve_cholesky, "B"},
    {"potri", Lapack::Action::solve_cholesky, "X", true},
    {"getrf", Lapack::Action::lu, "A"},
    {"getrs", Lapack::Action::solve_lu, "B"},
    {"getri", Lapack::Action::solve_lu, "X", true},
    {"laswp", Lapack::Action::swap_rows, "B"},
}};

const LapackTraits& traits_of(const detail::LapackCall& call) {
  return lapack_routines[static_cast<std::size_t>(call.routine)];
}

class LapackAccesses final : public Accesses {
 public:
  LapackAccesses(const detail::LapackCall& call, const Operand& output,
                 const OperandChecker& checker, const Lapack& lowered)
      : Accesses(checker), call_(call), output_(output), lowered_(lowered) {
    add(traits_of(call).output, &output, checker.items(), true);
    add("A", call.a, checker.items(), false);
    add("pivots", call.pivots, sizeof(std::int32_t), lowered.factorises());
    add("info", call.info, sizeof(std::int32_t), true);
  }

  [[nodiscard]] bool parts_vary() const override {
    return output_.form == Form::listed || (call_.uplo != nullptr && call_.uplo->per_item);
  }
  [[nodiscard]] Part part(const Access& access, Index i) const override {
    if (is_empty(item_shape(output_, i))) {
      return Part::none;
    }
    if (!lowered_.is_cholesky() || (access.written && !lowered_.factorises())) {
      return Part::all;
    }
    return option<Uplo>(call_.uplo, i) == Uplo::lower ? Part::lower : Part::upper;
  }

 private:
  const detail::LapackCall& call_;
  const Operand& output_;
  const Lapack& lowered_;
};

class LapackLowering {
 public:
  LapackLowering(const detail::LapackCall& call, const Operand& output, Lapack& lowered)
      : call_(call),
        routine_(traits_of(call)),
        checker_(routine_.name),
        x_(output),
        a_(call.a != nullptr ? *call.a : output),
        lowered_(lowered) {}

  void run(runtime::PlanMemory* plan) {
    lowered_.action = routine_.action;
    lowered_.inverts = routine_.inverts;
    lowered_.finds_zeros = lowered_.solves() && call_.info != nullptr;
    lowered_.finds_lost_pivots = call_.finds_lost_pivots;
    lowered_.type = x_.type;
    check_batch();
    const auto varies = [](const Values* option) { return option != nullptr && option->per_item; };
    if (checker_.items() == 0) {
      check_pivots(shares_pivots() ? std::max<Index>(a_.first.rows, 0) : 0);
    } else if (x_.form == Form::listed || a_.form == Form::listed || varies(call_.uplo) ||
               varies(call_.op) || varies(call_.steps)) {
      lower_mixed();
    } else {
      lower_uniform();
    }
    if (!lowered_.bins().empty()) {
      check_memory(LapackAccesses(call_, x_, checker_, lowered_), plan);
    }
  }

 private:
  static constexpr Index word = sizeof(std::int32_t);

  [[nodiscard]] bool shares_pivots() const { return call_.a != nullptr && a_.form == Form::lone; }
  [[nodiscard]] static bool is_void(const System& system) { return system.m == 0 || system.n == 0; }
  [[nodiscard]] bool keeps(const System& system) const {
    return lowered_.writes_info() || (!is_void(system) && (lowered_.solves() || system.steps > 0));
  }

  void check_batch() {
    checker_.agree("A", call_.a);
    checker_.agree(routine_.output, &x_);
    checker_.agree("uplo", call_.uplo);
    checker_.agree("op", call_.op);
    checker_.agree("steps", call_.steps);
    checker_.check_not_shared(routine_.output, x_);
    if (checker_.items() > 0) {
      checker_.check_strided("A", call_.a);
      checker_.check_strided_output(routine_.output, x_);
    }
    check_span("info", call_.info, checker_.items(), "one for each item");
  }

  void check_span(const char* name, const Values* span, Index needed, const char* rule) const {
    if (span != nullptr && span->size != needed) {
      checker_.refuse(OperandChecker::whole_batch, "{} has a length of {}, but needs {}: {}", name,
                      span->size, needed, rule);
    }
    if (span != nullptr && span->data == nullptr && needed > 0) {
      checker_.refuse(OperandChecker::whole_batch, "{} has a length of {}, but its pointer is null",
                      name, needed);
    }
  }

  void check_pivots(Index needed) const {
    check_span("pivots", call_.pivots, needed,
               call_.steps != nullptr ? "one for each step of each item"
               : lowered_.action == Lapack::Action::swap_rows
                   ? "one for each row of each item"
                   : "min(rows, cols) for each item of A");
  }

  // Items that are empty take no memory, so nothing else bounds the number of their pivots.
  [[nodiscard]] Index more_pivots(Index so_far, Index steps, Index items) const {
    if (__builtin_mul_overflow(steps, items, &steps) ||
        __builtin_add_overflow(so_far, steps, &so_far)) {
      checker_.refuse(OperandChecker::whole_batch, "the number of pivots overflows");
    }
    return so_far;
  }

  void check_options(Uplo uplo, Op op, Index i) const {
    if (uplo != Uplo::lower && uplo != Uplo::upper) {
      checker_.refuse(i, "uplo is {}, not Uplo::lower or Uplo::upper", static_cast<int>(uplo));
    }
    if (op != Op::none && op != Op::transpose && op != Op::adjoint) {
      checker_.refuse(i, "op is {}, not Op::none, Op::transpose or Op::adjoint",
                      static_cast<int>(op));
    }
  }

  void check_sizes(const View& a, const View& x, Index i) const {
    checker_.check_output_view(routine_.output, x, x_.type, i);
    if (lowered_.solves()) {
      checker_.check_view("A", a, a_.type, i);
    }
    if ((lowered_.solves() || lowered_.is_cholesky()) && a.rows != a.cols) {
      checker_.refuse(i, "A is {}, but must be square", Size{a});
    }
    if (routine_.inverts && !same_size(a, x)) {
      checker_.refuse(i, "A is {} and X is {}, but they must be of one size", Size{a}, Size{x});
    }
    if (x.rows != a.rows) {
      checker_.refuse(i, "A is {} and B is {}, but they need as many rows", Size{a}, Size{x});
    }
    if (!is_empty(x) && x.rows > std::numeric_limits<std::int32_t>::max()) {
      checker_.refuse(i, "{} is {}, but pivots and info count rows in 32 bits", routine_.output,
                      Size{x});
    }
  }

  [[nodiscard]] Index steps_of(const View& a, Index i) const {
    if (call_.steps == nullptr) {
      return lowered_.is_cholesky()                  ? 0
             : lowered_.action == Lapack::Action::lu ? std::min(a.rows, a.cols)
                                                     : a.rows;
    }
    const auto steps = option<Index>(call_.steps, i);
    if (steps < 0 || steps > a.rows) {
      checker_.refuse(i, "steps is {}, but B is {}, so it must be from 0 to {}", steps, Size{a},
                      a.rows);
    }
    return steps;
  }

  // The factors of conjugates are the conjugates of the factors, so a factorisation ignores the
  // flag.
  [[nodiscard]] System lower_item(Index i) const {
    View a = item_view(a_, i);
    View x = item_view(x_, i);
    const auto uplo = option<Uplo>(call_.uplo, i);
    auto op = option<Op>(call_.op, i);
    check_options(uplo, op, i);
    check_sizes(a, x, i);
    const Index steps = steps_of(a, i);
    if (is_empty(x)) {
      return {0, 0, {}, {}, steps};
    }
    if (routine_.inverts && !lowered_.is_cholesky()) {  // X A = I, whose residual LAPACK bounds
      op = Op::transpose;
      x = transpose(x);
    }
    if (uplo == Uplo::upper && lowered_.factorises()) {
      x = transpose(x);
    } else if (uplo == Uplo::upper || op != Op::none) {
      a = transpose(a, op != Op::transpose);
    }
    const bool conjugate = math::is_complex(x_.type) && a.conjugate != x.conjugate;
    return {x.rows,
            x.cols,
            layout_of(x, false),
            lowered_.solves() ? layout_of(a, conjugate) : math::Layout{},
            steps,
            op != Op::none};
  }

  // For an item that is not empty.
  void check_addresses(const void* a, const void* x, Index i) const {
    if (x == nullptr) {
      checker_.refuse_null(routine_.output, x_, i);
    }
    if (a == nullptr) {
      checker_.refuse_null("A", a_, i);
    }
  }

  void lower_uniform() {
    const Index count = checker_.items();
    const System system = lower_item(0);
    check_pivots(more_pivots(0, system.steps, shares_pivots() ? 1 : count));
    if (!keeps(system)) {
      return;
    }
    if (!is_void(system)) {
      bool any_null = lower_addresses(x_, count, 0, lowered_.x);
      any_null |= lowered_.solves() && lower_addresses(a_, count, 0, lowered_.factors);
      for (Index i = 0; any_null && i < count; ++i) {
        check_addresses(item_address(a_, i), item_address(x_, i), i);
      }
    }
    lowered_.only_bin = {system, 0, count};
    lowered_.pivots = {start_of(call_.pivots), shares_pivots() ? 0 : system.steps * word, {}};
    lowered_.info = {start_of(call_.info), word, {}};
  }

  void lower_mixed() {
    const Index count = checker_.items();
    Interner<System> systems;
    auto ids = list_of<Index>(count, dropped);
    auto first_pivots = list_of<Index>(count);
    Index pivots = 0;
    for (Index i = 0; i < count; ++i) {
      const System system = lower_item(i);
      if (!is_void(system)) {
        check_addresses(item_address(a_, i), item_address(x_, i), i);
      }
      ids[i] = keeps(system) ? systems.intern(system) : dropped;
      first_pivots[i] = shares_pivots() ? 0 : pivots;
      pivots = more_pivots(first_pivots[i], system.steps, 1);
    }
    check_pivots(pivots);

    const std::vector<Index> order =
        make_bins(sorted(std::move(systems).take(), ids), ids, lowered_);
    const auto list = [&](bool wanted, Addresses& addresses, const auto& address) {
      addresses.list = list_of<void*>(wanted ? order.size() : 0);
      for (std::size_t i = 0; i < addresses.list.size(); ++i) {
        addresses.list[i] = displaced(address(order[i]), 0);
      }
    };
    list(true, lowered_.x, [&](Index i) { return item_address(x_, i); });
    list(lowered_.solves(), lowered_.factors, [&](Index i) { return item_address(a_, i); });
    list(call_.pivots != nullptr, lowered_.pivots,
         [&](Index i) { return displaced(call_.pivots->data, first_pivots[i] * word); });
    list(call_.info != nullptr, lowered_.info,
         [&](Index i) { return displaced(call_.info->data, i * word); });
  }

  // Also numbers the items' `ids` anew.
  static std::vector<System> sorted(const std::vector<System>& systems, std::vector<Index>& ids) {
    std::vector<std::tuple<int, Index, Index, Index>> keys;
    keys.reserve(systems.size());
    for (const System& system : systems) {
      keys.emplace_back((system.transposed ? 2 : 0) + (system.factors.conjugate ? 1 : 0), -system.m,
                        -system.n, std::ssize(keys));
    }
    std::ranges::sort(keys);
    std::vector<System> result;
    result.reserve(keys.size());
    std::vector<Index> ranks(keys.size());
    for (const auto& key : keys) {
      ranks[std::get<3>(key)] = std::ssize(result);
      result.push_back(systems[std::get<3>(key)]);
    }
    for (Index& id : ids) {
      id = id == dropped ? dropped : ranks[id];
    }
    return result;
  }

  static void* start_of(const Values* span) {
    return span != nullptr ? displaced(span->data, 0) : nullptr;
  }

  const detail::LapackCall& call_;
  const LapackTraits& routine_;
  OperandChecker checker_;
  const Operand& x_;
  const Operand& a_;  // the output again, where there is no input
  Lapack& lowered_;
};

}  // namespace
}  // namespace shoal::ops

void shoal::detail::submit(Queue& queue, const LapackCall& call, const Operand& output) {
  const char* const name = ops::traits_of(call).name;
  ops::submit_lowered(runtime::QueueState::enter(queue, name), name, call.where,
                      [&](ops::Operation& operation, runtime::PlanMemory* plan) {
                        auto& lowered = operation.what.emplace<ops::Lapack>();
                        ops::LapackLowering(call, output, lowered).run(plan);
                        return !lowered.bins().empty();
                      });
}
