#pragma once

#include <shoal/batch.hpp>
#include <shoal/detail/access.hpp>
#include <shoal/detail/call.hpp>
#include <shoal/detail/convert.hpp>
#include <shoal/detail/element.hpp>
#include <shoal/detail/operand.hpp>
#include <shoal/detail/range.hpp>

#include <concepts>
#include <initializer_list>
#include <span>
#include <type_traits>

// The parameter types of the BLAS routines. Programs do not name them: each converts from all
// that its position accepts, and borrows it until the call returns.
namespace shoal {

/// On which side of B the symmetric or triangular matrix A stands.
enum class Side {
  left,   ///< A B
  right,  ///< B A
};

/// Which triangle, of the view as it is passed, holds the matrix.
enum class Uplo {
  lower,  ///< On and below the diagonal.
  upper,  ///< On and above the diagonal.
};

/// Whether a triangular matrix's diagonal is stored, or taken to be all ones.
enum class Diag {
  non_unit,  ///< It is read.
  unit,      ///< It is not read.
};

/// Which of A, its transpose and its adjoint a system is solved with.
enum class Op {
  none,       ///< A
  transpose,  ///< A^T
  adjoint,    ///< A^H
};

/// Scalars in device-accessible memory, read in queue order; made by `indirect`.
template <class T>
class Indirect {
  friend detail::Access;
  explicit Indirect(const detail::Values& state) noexcept : state_(state) {}
  detail::Values state_;
};

/// One scalar for all items, read from device-accessible memory when the work runs.
template <class Pointer>
  requires(std::is_pointer_v<Pointer> && detail::Element<std::remove_pointer_t<Pointer>>)
auto indirect(const Pointer& pointer) noexcept {
  using T = std::remove_const_t<std::remove_pointer_t<Pointer>>;
  return detail::Access::make<Indirect<T>>(
      detail::Values{pointer, 1, false, true, detail::element_type<T>});
}

/// One scalar for each item, read from device-accessible memory when the work runs.
template <detail::Contiguous Span>
  requires(std::ranges::borrowed_range<Span> && detail::Element<detail::RangeValue<Span>>)
auto indirect(Span&& span) noexcept {
  using T = detail::RangeValue<Span>;
  const detail::HeldRange range = detail::hold(std::forward<Span>(span));
  return detail::Access::make<Indirect<T>>(
      detail::Values{range.data, range.size, true, true, detail::element_type<T>});
}

namespace detail {

/// Any number converts to an element type, except a complex one to a real one.
template <class From, class To>
concept ScalarFor = std::is_arithmetic_v<From> || (is_complex<From> && is_complex<To>);

}  // namespace detail

/// `alpha` or `beta`: one number, a host range with one for each item, or `indirect(...)`.
template <class T>
class Scalar {
 public:
  /// One value for all items.
  template <detail::ScalarFor<T> Value>
  Scalar(const Value& value) noexcept
      : value_(detail::Convert<T>::from(value)),
        state_{&value_, 1, false, false, detail::element_type<T>} {}

  /// One value for each item.
  template <std::ranges::input_range Range>
    requires detail::ScalarFor<detail::RangeValue<Range>, T>
  Scalar(Range&& values)  // NOLINT(*-missing-std-forward): borrowed, whatever its category
      : range_(detail::borrow_as<T>(values)),
        state_{range_.data, range_.size, true, false, detail::element_type<T>} {}

  /// Values that the device reads, of the element type or of its real type.
  template <class Value>
    requires(std::is_same_v<Value, T> || std::is_same_v<Value, detail::Real<T>>)
  Scalar(const Indirect<Value>& values) noexcept : state_(detail::Access::state(values)) {}

  Scalar(const Scalar&) = delete;
  Scalar& operator=(const Scalar&) = delete;
  ~Scalar() = default;

 private:
  friend detail::Access;
  T value_{};
  detail::HeldRange range_;
  detail::Values state_;
};

/// `side`, `uplo`, `diag` or `op`: one value, or a host range with one for each item.
template <class Enum>
class Option {
 public:
  /// One value for all items.
  Option(Enum value) noexcept : value_(value), state_{&value_} {}

  /// One value for each item.
  template <std::ranges::input_range Range>
    requires std::is_same_v<detail::RangeValue<Range>, Enum>
  Option(Range&& values)  // NOLINT(*-missing-std-forward): borrowed, whatever its category
      : range_(detail::borrow_as<Enum>(values)), state_{range_.data, range_.size, true} {}

  Option(const Option&) = delete;
  Option& operator=(const Option&) = delete;
  ~Option() = default;

 private:
  friend detail::Access;
  Enum value_{};
  detail::HeldRange range_;
  detail::Values state_;
};

/// A count, of any integer type: one value, or a host range with one for each item.
class Counts {
 public:
  /// One value for all items.
  template <std::integral Integer>
  Counts(Integer value) noexcept : value_(AnyIndex{value}), state_{&value_} {}

  /// One value for each item.
  template <std::ranges::input_range Range>
    requires std::integral<detail::RangeValue<Range>>
  Counts(Range&& values)  // NOLINT(*-missing-std-forward): borrowed, whatever its category
      : range_(detail::borrow_as<Index>(values)), state_{range_.data, range_.size, true} {}

  Counts(const Counts&) = delete;
  Counts& operator=(const Counts&) = delete;
  ~Counts() = default;

 private:
  friend detail::Access;
  Index value_ = 0;
  detail::HeldRange range_;
  detail::Values state_;
};

/// An operand that is read: a `Matrix`, shared by all items, or any batch form, const or not.
template <class T>
class Input {
 public:
  /// Any form whose elements are `T`.
  template <detail::Readable X>
    requires std::is_same_v<const detail::Item<X>, const T>
  Input(const X& operand) noexcept : state_(detail::describe(operand)) {}

  /// Items in braces.
  Input(std::initializer_list<Matrix<const T>> items) noexcept : state_(detail::describe(items)) {}

 private:
  friend detail::Access;
  detail::Operand state_;
};

/// An array that the device reads or writes in queue order, such as `results`: a span, or any
/// contiguous range that outlives the call.
template <class T>
class DeviceSpan {
 public:
  /// All of the range.
  template <class Range>
    requires(std::ranges::borrowed_range<Range> && std::is_constructible_v<std::span<T>, Range>)
  DeviceSpan(Range&& range) noexcept  // NOLINT(*-missing-std-forward, *-forwarding-reference-*)
      : state_{std::ranges::data(range),
               static_cast<Index>(std::ranges::size(range)),
               true,
               true,
               {},
               sizeof(T)} {}

 private:
  friend detail::Access;
  detail::Values state_;
};

namespace detail {

/// Sorts the arguments of a routine into a `Call` by their types.
class CallBuilder {
 public:
  CallBuilder(Routine routine, SourceLocation where) noexcept : call_{routine, where} {}

  void add(const Operand& operand) noexcept { call_.operands[operands_++] = &operand; }
  template <class T>
  void add(const Input<T>& input) noexcept {
    add(Access::state(input));
  }
  void add(const Values& scalar) noexcept { call_.scalars[scalars_++] = &scalar; }
  template <class T>
  void add(const Scalar<T>& scalar) noexcept {
    add(Access::state(scalar));
  }
  template <class T>
  void add(const DeviceSpan<T>& span) noexcept {
    call_.spans[spans_++] = &Access::state(span);
  }
  void add(const Option<Side>& side) noexcept { call_.side = &Access::state(side); }
  void add(const Option<Uplo>& uplo) noexcept { call_.uplo = &Access::state(uplo); }
  void add(const Option<Diag>& diag) noexcept { call_.diag = &Access::state(diag); }
  void add(const Option<Op>& op) noexcept { call_.op = &Access::state(op); }
  void add(const Counts& steps) noexcept { call_.steps = &Access::state(steps); }
  void add(const Targets& targets) noexcept { call_.targets = &targets; }

  [[nodiscard]] const Call& call() const noexcept { return call_; }

 private:
  Call call_;
  std::size_t operands_ = 0;
  std::size_t scalars_ = 0;
  std::size_t spans_ = 0;
};

/// Calls a routine. An operand that is no `Input` comes through `describe`.
template <class... Arguments>
void call(Queue& queue, Routine routine, SourceLocation where, const Arguments&... arguments) {
  CallBuilder builder(routine, where);
  (builder.add(arguments), ...);
  submit(queue, builder.call());
}

template <class Output>
using ScalarOf = Scalar<Item<Output>>;
template <class Output>
using RealScalarOf = Scalar<Real<Item<Output>>>;
template <class Output>
using InputOf = Input<Item<Output>>;

}  // namespace detail
}  // namespace shoal
