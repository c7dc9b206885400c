#include "ops/lowering/lowering.hpp"

#include <shoal/lapack.hpp>

namespace shoal::ops {

Lowering::Lowering(const Signature& signature, const Call& call)
    : OperandChecker(signature.name), signature_(signature), call_(call) {
  check_lengths();
  const std::size_t last = signature.last();
  for (std::size_t i = 0; i <= last && call.targets == nullptr; ++i) {
    if (signature.operands[i].written) {
      check_not_shared(name_of(i), operand(i), signature.takes_summed);
    }
  }
  check_indirect(signature.scalars[0], call.scalars[0], items());
  check_indirect(signature.scalars[1], call.scalars[1], outputs_);
  for (std::size_t i = 0; i <= last; ++i) {
    uniform_ &= operand(i).form != Form::listed;
    if (operand(i).form == Form::strided && (i == last ? outputs_ : items()) > 0) {
      signature.operands[i].written ? check_strided_output(name_of(i), operand(i))
                                    : check_strided(name_of(i), operand(i));
    }
  }
}

// A message names the first argument that has a length, and the first that disagrees with it.
void Lowering::check_lengths() {
  const std::size_t last = signature_.last();
  const auto agree_with_operand = [&](std::size_t i) {
    if (i <= last && (i < last || call_.targets == nullptr)) {
      agree(name_of(i), operand(i));
    }
  };
  // The products come before the output that they go into.
  const std::size_t early = signature_.element_wise ? 2 : last;
  for (std::size_t i = 0; i < early; ++i) {
    agree_with_operand(i);
  }
  agree(signature_.scalars[0], call_.scalars[0]);
  agree_with_operand(early);
  if (const Values* beta = call_.scalars[1]; call_.targets != nullptr) {
    agree("targets", call_.targets->size);
    outputs_ = length(name_of(last), operand(last));
    if (beta != nullptr && beta->per_item && beta->size != outputs_) {
      refuse(
          whole_batch,
          "batch lengths disagree: {0} has {1} and beta has {2}; a summed {0} takes one beta for "
          "each output",
          name_of(last), outputs_, beta->size);
    }
    return;
  }
  agree(signature_.scalars[1], call_.scalars[1]);
  const auto agree_with_option = [&](const char* name, const Values* option) {
    if (option != nullptr && option->per_item) {
      agree(name, option->size);
      uniform_ = false;
    }
  };
  agree_with_option("side", call_.side);
  agree_with_option("uplo", call_.uplo);
  agree_with_option("diag", call_.diag);
  agree_with_option("op", call_.op);
  agree_with_option("steps", call_.steps);
  outputs_ = items();
}

void Lowering::check_options(Index i) const {
  if (const auto side = option<Side>(call_.side, i); side != Side::left && side != Side::right) {
    refuse(i, "side is {}, not Side::left or Side::right", static_cast<int>(side));
  }
  check_uplo(option<Uplo>(call_.uplo, i), i);
  if (const auto diag = option<Diag>(call_.diag, i); diag != Diag::non_unit && diag != Diag::unit) {
    refuse(i, "diag is {}, not Diag::non_unit or Diag::unit", static_cast<int>(diag));
  }
  if (const auto op = option<Op>(call_.op, i);
      op != Op::none && op != Op::transpose && op != Op::adjoint) {
    refuse(i, "op is {}, not Op::none, Op::transpose or Op::adjoint", static_cast<int>(op));
  }
}

}  // namespace shoal::ops
