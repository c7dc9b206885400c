#pragma once

#include "support/arithmetic.hpp"
#include "support/math/element.hpp"

#include <shoal/detail/operand.hpp>

#include <cstddef>
#include <cstring>
#include <span>

// Reads the type-erased arguments of a call. Entries are read with memcpy, because the caller's
// arrays hold other types than the erased ones.
namespace shoal::ops {

using detail::Form;
using detail::Operand;
using detail::Repeat;
using detail::Values;
using detail::View;
using math::ElementType;

template <class T>
T read_entry(const void* entries, Index i) {
  T entry;
  std::memcpy(static_cast<void*>(&entry), static_cast<const char*>(entries) + i * Index{sizeof(T)},
              sizeof(T));
  return entry;
}

inline View transpose(const View& view, bool conjugate = false) {
  return detail::flipped(view, true, conjugate);
}

inline Index element_size(const Operand& operand) {
  return operand.type == ElementType::opaque ? operand.opaque_size : math::size_of(operand.type);
}

/// None for a lone operand.
inline std::span<const Repeat> repeats(const Operand& strided) {
  return {static_cast<const Repeat*>(strided.entries), static_cast<std::size_t>(strided.size)};
}

/// The address of item i of a strided operand.
inline const void* strided_address(const Operand& strided, Index i) {
  const auto levels = repeats(strided);
  const Index size = element_size(strided);
  const void* address = strided.first.data;
  const auto step = [&](Index steps, Index stride) {
    address =
        displaced(address, detail::wrapping_product(detail::wrapping_product(steps, stride), size));
  };
  for (const Repeat& level : levels.first(levels.size() - 1)) {
    step(i % level.count, level.stride);
    i /= level.count;
  }
  step(i, levels.back().stride);
  return address;
}

/// The address of item i. All items of a strided operand that starts at null are null.
inline const void* item_address(const Operand& operand, Index i) {
  switch (operand.form) {
    case Form::lone: break;
    case Form::strided:
      return operand.first.data == nullptr ? nullptr : strided_address(operand, i);
    case Form::gathered: return read_entry<const void*>(operand.entries, i);
    case Form::listed: return read_entry<View>(operand.entries, i).data;
  }
  return operand.first.data;
}

/// It goes field by field: a copy of a whole view that was just written would wait for the stores.
inline View item_view(const Operand& operand, Index i) {
  const bool listed = operand.form == Form::listed;
  const void* const from =
      listed ? displaced(operand.entries, i * Index{sizeof(View)}) : &operand.first;
  const Index turn = listed && operand.transpose ? 1 : 0;
  const void* const sizes = displaced(from, offsetof(View, rows));
  const void* const strides = displaced(from, offsetof(View, row_stride));
  const void* const flags = displaced(from, offsetof(View, conjugate));
  View view{item_address(operand, i),
            read_entry<Index>(sizes, turn),
            read_entry<Index>(sizes, 1 - turn),
            read_entry<Index>(strides, turn),
            read_entry<Index>(strides, 1 - turn),
            read_entry<bool>(flags, 0) != (listed && operand.conjugate)};
  view.short_ld = read_entry<bool>(flags, 1);
  return view;
}

/// Item i's option; the first enumerator if the routine has no such option.
template <class Enum>
Enum option(const Values* values, Index i) {
  return values == nullptr ? Enum{} : read_entry<Enum>(values->data, values->per_item ? i : 0);
}

inline const void* scalar_address(const Values& values, Index i) {
  return displaced(values.data, values.per_item ? i * math::size_of(values.type) : 0);
}

/// Item i's scalar, which must not be indirect.
inline math::Number scalar(const Values& values, Index i) {
  return math::load_number(scalar_address(values, i), values.type);
}

inline bool known_zero(const Values& values, Index i) {
  return !values.indirect && scalar(values, i) == 0.0;
}

/// Target i, or nothing that is in range if it does not fit an `Index`.
inline Index target(const detail::Targets& targets, Index i) {
  const auto read = [&]<class Signed>(Signed) -> Index {
    return targets.is_signed
               ? Index{read_entry<Signed>(targets.data, i)}
               : static_cast<Index>(read_entry<std::make_unsigned_t<Signed>>(targets.data, i));
  };
  switch (targets.bytes) {
    case 1: return read(std::int8_t{});
    case 2: return read(std::int16_t{});
    case 4: return read(std::int32_t{});
    default: return read(std::int64_t{});
  }
}

}  // namespace shoal::ops
