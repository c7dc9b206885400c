#include "api/blaspp/arguments.hpp"

#include "support/arithmetic.hpp"
#include "support/format.hpp"
#include "support/math/element.hpp"

namespace shoal::blaspp {

void ArgumentCheck::keep(int code, std::string cause) {
  if (!fault_) {
    fault_ = {code, std::move(cause)};
  }
}

template <class Enum>
void ArgumentCheck::letter(const char* name, Enum value, bool valid, const char* choices,
                           int code) {
  if (!valid) {
    const char given = to_char(value);
    keep(code, given > ' ' && given <= '~'
                   ? formatted("{} is '{}', but must be {}", name, given, choices)
                   : formatted("{} is {}, but must be {}", name, int{given}, choices));
  }
}

void ArgumentCheck::layout(Layout value) {
  letter("layout", value, value == Layout::ColMajor || value == Layout::RowMajor,
         "ColMajor or RowMajor", -1);
}

void ArgumentCheck::side(Side value, int code) {
  letter("side", value, value == Side::Left || value == Side::Right, "Left or Right", code);
}

void ArgumentCheck::uplo(Uplo value, int code) {
  letter("uplo", value, value == Uplo::Lower || value == Uplo::Upper, "Lower or Upper", code);
}

void ArgumentCheck::diag(Diag value, int code) {
  letter("diag", value, value == Diag::NonUnit || value == Diag::Unit, "NonUnit or Unit", code);
}

void ArgumentCheck::op(const char* name, Op value, int code, std::optional<Op> illegal) {
  const bool known = value == Op::NoTrans || value == Op::Trans || value == Op::ConjTrans;
  letter(name, value, known && value != illegal,
         !illegal               ? "NoTrans, Trans or ConjTrans"
         : illegal == Op::Trans ? "NoTrans or ConjTrans"
                                : "NoTrans or Trans",
         code);
}

void ArgumentCheck::too_small(const char* name, std::int64_t value, std::int64_t least, int code) {
  keep(code, formatted("{} is {}, but must be at least {}", name, value, least));
}

void ArgumentCheck::increment(const char* name, std::int64_t value) {
  if (value == 0) {
    keep(0, formatted("{} is 0, but must not be", name));
  }
}

void ArgumentCheck::pointer(const char* name, const void* value) {
  if (value == nullptr) {
    keep(0, formatted("{} is null", name));
  }
}

void ArgumentCheck::raise(const char* routine) const {
  if (fault_) {
    throw InvalidArgument(formatted("{}: {}", routine, fault_->cause));
  }
}

View column_of(detail::Strip strip, std::int64_t n, detail::ElementType type) {
  using shoal::detail::wrapping_product;
  const bool backwards = strip.inc < 0 && n > 0 && strip.data != nullptr;
  const Index bytes =
      backwards ? wrapping_product(wrapping_product(1 - n, strip.inc), math::size_of(type)) : 0;
  return {displaced(strip.data, bytes), n, 1, strip.inc, 0};
}

bool stays_reachable(Queue& queue, const void* address) {
  if (is_host(queue)) {
    return true;
  }
  const auto owner = owner_of(address);
  return owner && queue.base().device().can_access(owner->device, owner->kind);
}

}  // namespace shoal::blaspp
