#pragma once

#include <shoal/detail/element.hpp>
#include <shoal/detail/range.hpp>

#include <type_traits>

// Other libraries' arrays, known by their members so that no header of theirs is needed.
namespace shoal::detail {

template <class X>
concept EigenObject = requires {
  typename X::Scalar;
  typename X::PlainObject;
  X::RowsAtCompileTime;
};

template <class X>
concept Mdspan = requires {
  typename X::extents_type;
  typename X::accessor_type;
  X::rank();
};

template <class X>
concept EigenRange = Contiguous<X&> && EigenObject<RangeValue<X>>;

template <class X>
concept NumberRange =
    !EigenObject<X> && Contiguous<X&> &&
    (std::is_arithmetic_v<RangeValue<X>> || element_type<RangeValue<X>> != ElementType::opaque);

/// What is an operand only through `view`.
template <class X>
concept Foreign = EigenObject<X> || Mdspan<X> || EigenRange<X> || NumberRange<X>;

template <class X>
struct ForeignElement : std::type_identity<typename X::Scalar> {};
template <Mdspan X>
struct ForeignElement<X> : std::type_identity<typename X::value_type> {};
template <EigenRange X>
struct ForeignElement<X> : ForeignElement<RangeValue<X>> {};
template <NumberRange X>
struct ForeignElement<X> : std::type_identity<RangeValue<X>> {};

template <class X>
inline constexpr bool never = false;

/// It has one instance, so a program gets one error however many operands lack a view.
template <bool Given>
constexpr void ask_for_view() {
  static_assert(Given,
                "shoal: pass shoal::view(x) for an Eigen object, an mdspan, a vector or a Buffer; "
                "it copies nothing, so x must live until the work has run");
}

}  // namespace shoal::detail
