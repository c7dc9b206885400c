#include "c/arguments.hpp"

#include "c/forms.hpp"
#include "support/format.hpp"
#include "support/math/element.hpp"

#include <bit>
#include <cstddef>
#include <cstring>

namespace shoal::c {

using detail::ElementType;
using detail::Form;
using detail::Routine;
using detail::View;

// The library reads a program's array of views where it lies.
static_assert(sizeof(shoal_matrix) == sizeof(View) &&
              offsetof(shoal_matrix, rows) == offsetof(View, rows) &&
              offsetof(shoal_matrix, cols) == offsetof(View, cols) &&
              offsetof(shoal_matrix, row_stride) == offsetof(View, row_stride) &&
              offsetof(shoal_matrix, col_stride) == offsetof(View, col_stride) &&
              offsetof(shoal_matrix, conjugate) == offsetof(View, conjugate) &&
              offsetof(shoal_matrix, short_ld) == offsetof(View, short_ld));

shoal_status routine(const char* name, shoal_queue queue,
                     detail::FunctionRef<Arguments&> body) noexcept {
  return guard(name, queue, [&](Queue& own, SourceLocation where) {
    Arguments arguments(name, own, where);
    body(arguments);
  });
}

ElementType Arguments::type_of(const char* name, shoal_type type) const {
  constexpr std::array types{ElementType::f32, ElementType::f64, ElementType::c32,
                             ElementType::c64, ElementType::f16, ElementType::bf16};
  if (type < SHOAL_FLOAT || type > SHOAL_BF16) {
    refuse(name_, formatted("the type of {} is {}, which is no shoal_type", name, type));
  }
  return types[type - SHOAL_FLOAT];
}

void Arguments::check_list(const char* name, const void* entries, Index count) const {
  if (count < 0 || (count > 0 && entries == nullptr)) {
    refuse(name_, formatted("{} has a count of {}, {}", name, count,
                            count < 0 ? "which is negative" : "but its array is NULL"));
  }
}

Arguments& Arguments::operator()(Routine which, shoal_type type) {
  call_.routine = which;
  type_ = type_of("the first operand", type);
  const bool only_moves =
      which == Routine::copy || which == Routine::convert || which == Routine::fill;
  if (!only_moves && !math::is_element(type_)) {
    refuse(name_,
           formatted("it does not compute in {}; convert to float first", math::name_of(type_)));
  }
  return *this;
}

Arguments& Arguments::add(const char* name, const shoal_batch& batch, ElementType type) {
  if (batch.form < single_form || batch.form > mixed_form) {
    refuse(
        name_,
        formatted("{} was not made by shoal_single, shoal_strided, shoal_gathered or shoal_mixed",
                  name));
  }
  if (const ElementType own = type_of(name, batch.type); own != type) {
    refuse(name_, formatted("{} holds {}, but must hold {}", name, math::name_of(own),
                            math::name_of(type)));
  }
  if ((batch.flags & summed_flag) != 0) {
    refuse(name_, formatted("{} is summed, as only the output of gemm, gemv or axpy may be", name));
  }
  const bool transpose = (batch.flags & transposed_flag) != 0;
  const bool conjugate = (batch.flags & conjugated_flag) != 0;
  detail::Operand& operand = operands_[operand_count_];
  operand.first = detail::flipped(std::bit_cast<View>(batch.first), transpose, conjugate);
  operand.type = type;
  if (batch.form == strided_form) {
    operand.form = Form::strided;
    operand.entries = &(repeats_[operand_count_] = {batch.stride, batch.count});
    operand.size = 1;
  } else if (batch.form != single_form) {
    check_list(name, batch.items, batch.count);
    operand.form = batch.form == gathered_form ? Form::gathered : Form::listed;
    operand.entries = batch.items;
    operand.size = batch.count;
    operand.transpose = transpose;
    operand.conjugate = conjugate;
  }
  call_.operands[operand_count_++] = &operand;
  return *this;
}

Arguments& Arguments::real_operand(const char* name, const shoal_batch& batch) {
  return add(name, batch, math::real_type(type_));
}

Arguments& Arguments::summable(const char* name, shoal_batch batch) {
  if ((batch.flags & summed_flag) != 0) {
    check_list("targets", batch.targets, batch.target_count);
    call_.targets = &(targets_ = {batch.targets, batch.target_count, sizeof(Index), true});
    call_.routine = call_.routine == Routine::axpy ? Routine::summed_axpy : call_.routine;
    batch.flags ^= summed_flag;
  }
  return operand(name, batch);
}

Arguments& Arguments::converted(const char* name, const shoal_batch& batch) {
  const ElementType type = type_of(name, batch.type);
  if (math::is_complex(type) != math::is_complex(type_)) {
    refuse(name_,
           formatted("it cannot convert {} to {}", math::name_of(type_), math::name_of(type)));
  }
  return add(name, batch, type);
}

Arguments& Arguments::add(const char* name, const shoal_scalar& scalar, ElementType type) {
  auto& [room, values] = scalars_[scalar_count_];
  call_.scalars[scalar_count_++] = &values;
  if (scalar.form < value_form || scalar.form > indirect_each_form) {
    refuse(name_,
           formatted("{} is no number that Shoal takes; in C, make it with shoal_real", name));
  }
  if (scalar.form == value_form) {
    values.type = type;
    math::visit_stored(type, [&]<class T>(T value) {
      if constexpr (detail::is_complex<T>) {
        value = detail::Convert<T>::from(math::Number{scalar.re, scalar.im});
      } else if (std::bit_cast<std::uint64_t>(scalar.im) << 1 != 0) {  // whatever the float mode
        refuse(name_, formatted("{} must be real, but has the imaginary part {}", name, scalar.im));
      } else if constexpr (!std::is_same_v<T, math::Opaque>) {
        value = detail::Convert<T>::from(scalar.re);
      }
      std::memcpy(static_cast<void*>(&room), &value, sizeof(T));
    });
    return *this;
  }
  const ElementType own = type_of(name, scalar.type);
  if (own != type && own != math::real_type(type)) {
    refuse(name_,
           formatted("{} holds {}, but must hold {}{}", name, math::name_of(own),
                     math::name_of(type), math::is_complex(type) ? " or its real type" : ""));
  }
  check_list(name, scalar.values, scalar.count);
  values = {scalar.values, scalar.count, scalar.form != indirect_form, scalar.form != each_form,
            own};
  return *this;
}

Arguments& Arguments::real_scalar(const char* name, const shoal_scalar& scalar) {
  return add(name, scalar, math::real_type(type_));
}

Arguments& Arguments::fill_value(const shoal_scalar& value) {
  if (value.form != value_form) {
    refuse(name_, "the value must come from shoal_real or shoal_complex");
  }
  return scalar("the value", value);
}

Arguments& Arguments::add(const void* data, Index size, Index entry_size) {
  detail::Values& span = spans_[span_count_];
  span = {data, size, true, true, {}, static_cast<std::uint8_t>(entry_size)};
  call_.spans[span_count_++] = &span;
  return *this;
}

Arguments& Arguments::numbers(const void* data, Index size) {
  return add(data, size, math::size_of(type_));
}

Arguments& Arguments::real_numbers(const void* data, Index size) {
  return add(data, size, math::part_size(type_));
}

void Arguments::check_option(const char* name, int value, int first, int last,
                             const char* choices) const {
  if (value < first || value > last) {
    refuse(name_, formatted("{} is {}, but must be {}", name, value, choices));
  }
}

Arguments& Arguments::side(shoal_side value) {
  check_option("side", value, SHOAL_LEFT, SHOAL_RIGHT, "SHOAL_LEFT or SHOAL_RIGHT");
  side_.value = value == SHOAL_LEFT ? Side::left : Side::right;
  call_.side = &side_.values;
  return *this;
}

Arguments& Arguments::uplo(shoal_uplo value) {
  check_option("uplo", value, SHOAL_UPPER, SHOAL_LOWER, "SHOAL_LOWER or SHOAL_UPPER");
  uplo_.value = value == SHOAL_LOWER ? Uplo::lower : Uplo::upper;
  call_.uplo = &uplo_.values;
  return *this;
}

Arguments& Arguments::diag(shoal_diag value) {
  check_option("diag", value, SHOAL_NON_UNIT, SHOAL_UNIT, "SHOAL_NON_UNIT or SHOAL_UNIT");
  diag_.value = value == SHOAL_UNIT ? Diag::unit : Diag::non_unit;
  call_.diag = &diag_.values;
  return *this;
}

Arguments& Arguments::op(shoal_op value) {
  check_option("op", value, SHOAL_NO_TRANS, SHOAL_CONJ_TRANS,
               "SHOAL_NO_TRANS, SHOAL_TRANS or SHOAL_CONJ_TRANS");
  op_.value = value == SHOAL_NO_TRANS ? Op::none
              : value == SHOAL_TRANS  ? Op::transpose
                                      : Op::adjoint;
  call_.op = &op_.values;
  return *this;
}

Arguments& Arguments::steps(Index value) {
  steps_.value = value;
  call_.steps = value != SHOAL_ALL_ROWS ? &steps_.values : nullptr;
  return *this;
}

}  // namespace shoal::c
