#include "runtime/plans/alarm.hpp"

#include "support/format.hpp"
#include "support/text.hpp"

#include <shoal/error.hpp>

#include <utility>

namespace shoal::runtime {

using math::FirstFailure;

Alarm::Alarm(SourceLocation where, BlockRef pinned)
    : where_(where),
      pinned_(std::move(pinned)),
      word_(pinned_ ? static_cast<std::uint64_t*>(pinned_->data) : &own_word_) {
  *word_ = FirstFailure::none;
}

std::exception_ptr Alarm::take() {
  const std::uint64_t first = std::exchange(*word_, FirstFailure::none);
  if (first == FirstFailure::none) {
    return nullptr;
  }
  try {
    throw NumericalError(formatted(
        "fuse: item {}: factorisation or solve number {} of the function at {} failed: its matrix "
        "is singular, is not positive definite or is not finite; pass info to learn of every item "
        "that fails",
        first >> FirstFailure::code_bits, first % (1U << FirstFailure::code_bits), place(where_)));
  } catch (...) {  // or the lack of memory for that
    return std::current_exception();
  }
}

}  // namespace shoal::runtime
