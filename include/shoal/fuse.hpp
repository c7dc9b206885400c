#pragma once

#include <shoal/arguments.hpp>
#include <shoal/batch.hpp>
#include <shoal/detail/function.hpp>
#include <shoal/error.hpp>
#include <shoal/plan.hpp>
#include <shoal/queue.hpp>
#include <shoal/source_location.hpp>
#include <shoal/value.hpp>

#include <array>
#include <cstdint>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

namespace shoal {
namespace detail {

/// A queue that notes where it was passed, since no default argument can follow a pack.
struct QueueAt {
  QueueAt(Queue& given, SourceLocation at = SourceLocation::current()) noexcept
      : queue(&given), where(at) {}

  Queue* queue;
  SourceLocation where;
};

SHOAL_API Plan make_fused(QueueAt at, const Values* info, std::span<const FusedOperand> operands,
                          FunctionRef<std::span<Node>> body);

/// The element type of an operand of `fuse`; void if it is no operand.
template <class X>
struct FusedElement : std::type_identity<void> {};
template <Readable X>
struct FusedElement<X> : std::remove_const<Item<X>> {};
template <class Outputs>
struct FusedElement<Summed<Outputs>> : FusedElement<Outputs> {};

template <Readable X>
FusedOperand describe_fused(const X& operand) noexcept {
  return {describe(operand), nullptr, Writable<X>};
}

template <class Outputs>
FusedOperand describe_fused(const Summed<Outputs>& operand) noexcept {
  const auto& sum = Access::state(operand);
  return {describe(sum.outputs), &sum.targets, true};
}

template <class T, class Body, class... Operands>
Plan fuse_as(QueueAt at, const Values* info, Body& body, const Operands&... operands) {
  return make_fused(at, info, std::array{describe_fused(operands)...}, [&](std::span<Node> nodes) {
    [&]<std::size_t... K>(std::index_sequence<K...>) {
      std::array values{Access::make<Value<T>>(nodes[K])...};
      static_cast<void>(body(values[K]...));
      if (!std::is_void_v<decltype(body(values[K]...))> &&
          ((nodes[K].step == Access::state(values[K]).step) && ...)) {
        throw InvalidArgument(
            "fuse: the body returns its result, and assigns to no operand; take the output by "
            "reference, and assign to it");
      }
      ((nodes[K] = Access::state(values[K])), ...);
    }(std::index_sequence_for<Operands...>());
  });
}

template <class T, class Operand>
using ParameterFor = Value<T>&;

/// Of several mistakes it reports the first alone.
template <class Body, class... Operands>
Plan check_and_fuse(QueueAt at, const Values* info, Body& body, const Operands&... operands) {
  using T = std::tuple_element_t<0, std::tuple<typename FusedElement<Operands>::type..., void>>;
  constexpr bool never = sizeof(Body*) == 0;
  if constexpr (requires { body.data(); } || std::is_convertible_v<Body, const std::int32_t*>) {
    static_assert(never, "shoal: the info of fuse must be a span of std::int32_t");
  } else if constexpr (std::is_void_v<T> ||
                       (std::is_void_v<typename FusedElement<Operands>::type> || ...)) {
    static_assert(never,
                  "shoal: fuse takes one operand or more, and each must be a Matrix, a batch, a "
                  "contiguous range of Matrix, or summed(...); let the body capture a number");
  } else if constexpr (!Element<T> ||
                       !(std::is_same_v<typename FusedElement<Operands>::type, T> && ...)) {
    static_assert(never,
                  "shoal: the operands of fuse must all have one element type: float, double, or "
                  "std::complex of either");
  } else if constexpr (!std::is_invocable_v<Body&, ParameterFor<T, Operands>...>) {
    static_assert(never, "shoal: the body of fuse must take one Value<T>& for each operand");
  } else {
    return fuse_as<T>(at, info, body, operands...);
  }
  return {};
}

}  // namespace detail

/// Makes a plan that applies `body` to every item of the operands, as one operation.
///
/// The body gets one `Value<T>&` for each operand. It is called before `fuse` returns, once for
/// each combination of shapes, and only records. An operand is written if its parameter was
/// assigned. If a factorisation or a solve of an item fails, that item's outputs are NaN, and the
/// next `sync()` throws a `NumericalError`.
template <class Body, class... Operands>
  requires(!std::is_convertible_v<Body, DeviceSpan<std::int32_t>>)
[[nodiscard]] Plan fuse(detail::QueueAt queue, Body&& body,  // NOLINT(*-missing-std-forward)
                        const Operands&... operands) {
  return detail::check_and_fuse(queue, nullptr, body, operands...);
}

/// The same, but nothing is thrown for an item. Its `info` is 0, or the number from 1 of the first
/// of the body's factorisations and solves that failed.
template <class Body, class... Operands>
[[nodiscard]] Plan fuse(detail::QueueAt queue, const DeviceSpan<std::int32_t>& info,
                        Body&& body,  // NOLINT(*-missing-std-forward)
                        const Operands&... operands) {
  return detail::check_and_fuse(queue, &detail::Access::state(info), body, operands...);
}

}  // namespace shoal
