#include "ops/blas/level3_accesses.hpp"

namespace shoal::ops {

bool Level3Accesses::parts_vary() const {
  const auto varies = [](const Values* values) {
    return values != nullptr && values->per_item && !values->indirect;
  };
  const auto is_listed = [](const Operand* operand) {
    return operand != nullptr && operand->form == Form::listed;
  };
  return call_.targets != nullptr || varies(call_.alpha) || varies(call_.beta) ||
         varies(call_.uplo) || varies(call_.diag) || is_listed(call_.a) || is_listed(call_.b) ||
         is_listed(&output_);
}

bool Level3Accesses::has_product(Index i) const {
  return !known_zero(*call_.alpha, i) && !is_empty(item_shape(*call_.a, i)) &&
         !is_empty(item_shape(output_, output_of(i)));
}

bool Level3Accesses::takes_product(Index output) const {
  if (call_.targets == nullptr) {
    return has_product(output);
  }
  if (targeted_.empty()) {
    targeted_.resize(checker().length(routine_.output_name(), output_));
    for (Index i = 0; i < checker().items(); ++i) {
      if (has_product(i)) {
        targeted_[output_of(i)] = true;
      }
    }
  }
  return targeted_[output];
}

Part Level3Accesses::part(const Access& access, Index i) const {
  const auto triangle = [&] {
    const bool lower = option<Uplo>(call_.uplo, i) == Uplo::lower;
    return option<Diag>(call_.diag, i) == Diag::unit ? (lower ? Part::below : Part::above)
                                                     : (lower ? Part::lower : Part::upper);
  };
  if (access.written) {
    const bool keeps = call_.beta != nullptr && !call_.beta->indirect &&
                       scalar(*call_.beta, i) == 1.0 && !takes_product(i);
    return keeps ? Part::none : routine_.family == Family::rank_update ? triangle() : Part::all;
  }
  if (!has_product(i)) {
    return Part::none;
  }
  const bool is_square = access.operand == call_.a && (routine_.family == Family::symmetric_input ||
                                                       routine_.family == Family::triangular);
  return is_square ? triangle() : Part::all;
}

}  // namespace shoal::ops
