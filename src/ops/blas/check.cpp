#include "ops/blas/check.hpp"

namespace shoal::ops {
namespace {

template <class Enum>
bool is_enumerator(Enum value) {
  return static_cast<unsigned>(value) <= 1;
}

}  // namespace

Checker::Checker(const detail::Level3Call& call, const Operand& output)
    : OperandChecker(traits(call.routine).name),
      call_(call),
      output_(output),
      routine_(traits(call.routine)) {
  check_lengths();
  check_indirect("alpha", call.alpha, items());
  check_indirect("beta", call.beta, outputs_);
  if (items() > 0) {
    check_strided("A", call.a);
    check_strided(routine_.b_name(), call.b);
  }
  if (outputs_ > 0) {
    check_strided_output(routine_.output_name(), output);
  }
}

void Checker::check_lengths() {
  const char* const c = routine_.output_name();
  agree("A", call_.a);
  agree(routine_.b_name(), call_.b);
  agree("alpha", call_.alpha);
  if (call_.targets != nullptr) {
    agree("targets", call_.targets->size);
    outputs_ = length(c, output_);
    if (call_.beta->per_item && call_.beta->size != outputs_) {
      refuse(
          whole_batch,
          "batch lengths disagree: {0} has {1} and beta has {2}; a summed {0} takes one beta for "
          "each output",
          c, outputs_, call_.beta->size);
    }
    return;
  }
  agree(c, &output_);
  agree("beta", call_.beta);
  agree("side", call_.side);
  agree("uplo", call_.uplo);
  agree("diag", call_.diag);
  outputs_ = items();
  check_not_shared(c, output_,
                   routine_.family == Family::general ? ", or add them up with summed()" : "");
}

Index Checker::checked_target(Index i) const {
  const Index output = target(*call_.targets, i);
  if (output < 0 || output >= outputs_) {
    constexpr const char* format = "its target is {}, out of range for the {} outputs of {}";
    if (call_.targets->is_signed) {
      refuse(i, format, output, outputs_, routine_.output_name());
    }
    refuse(i, format, static_cast<std::uint64_t>(output), outputs_, routine_.output_name());
  }
  return output;
}

void Checker::check_item(const Item& item, Index i) const {
  if (!is_enumerator(item.side)) {
    refuse(i, "side is {}, not Side::left or Side::right", static_cast<int>(item.side));
  }
  if (!is_enumerator(item.uplo)) {
    refuse(i, "uplo is {}, not Uplo::lower or Uplo::upper", static_cast<int>(item.uplo));
  }
  if (!is_enumerator(item.diag)) {
    refuse(i, "diag is {}, not Diag::non_unit or Diag::unit", static_cast<int>(item.diag));
  }
  check_view("A", item.a, call_.a->type, i);
  if (call_.b != nullptr) {
    check_view(routine_.b_name(), item.b, call_.b->type, i);
  }
  check_conformity(item, i);
}

void Checker::check_conformity(const Item& item, Index i) const {
  const View& a = item.a;
  const View& b = item.b;
  const View& c = item.c;
  const char* const b_name = routine_.b_name();

  if (routine_.on_column && b.cols != 1) {
    refuse(i, "x is {}, but must be a column", Size{b});
  }
  if (routine_.family == Family::general) {
    if (a.cols != b.rows) {
      refuse(i, "A is {0} and {1} is {2}, but A needs as many columns as {1} has rows", Size{a},
             b_name, Size{b});
    }
    if (c.rows != a.rows || c.cols != b.cols) {
      refuse(i, "A is {} and {} is {}, but {} is {}, not {}x{}", Size{a}, b_name, Size{b},
             routine_.output_name(), Size{c}, a.rows, b.cols);
    }
  } else if (routine_.family == Family::rank_update) {
    if (c.rows != a.rows || c.cols != a.rows) {
      refuse(i, "A is {}, but C is {}, not {}x{}", Size{a}, Size{c}, a.rows, a.rows);
    }
    if (!same_size(a, b)) {
      refuse(i, "A is {} and B is {}, but they must be of one size", Size{a}, Size{b});
    }
  } else {
    const bool left = item.side == Side::left;
    const Index order = left ? b.rows : b.cols;
    if (a.rows != order || a.cols != order) {
      refuse(i, "A is {} and {} is {}, but on the {} side A must be {}x{}", Size{a}, b_name,
             Size{b}, left ? "left" : "right", order, order);
    }
    if (!same_size(b, c)) {
      refuse(i, "B is {} and C is {}, but they must be of one size", Size{b}, Size{c});
    }
  }
}

}  // namespace shoal::ops
