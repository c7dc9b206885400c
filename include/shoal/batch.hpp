#pragma once

#include <shoal/detail/access.hpp>
#include <shoal/detail/element.hpp>
#include <shoal/detail/export.hpp>
#include <shoal/detail/foreign.hpp>
#include <shoal/detail/operand.hpp>
#include <shoal/detail/range.hpp>
#include <shoal/index.hpp>
#include <shoal/matrix.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <utility>
#include <vector>

namespace shoal {

namespace detail {

/// What a `Batch` or a `Strided` holds.
struct BatchState {
  Operand operand;
  HeldRange range;

  [[nodiscard]] Operand describe() const noexcept {
    Operand described = operand;
    described.entries = range.data;
    described.size = range.size;
    return described;
  }

  void flip(bool conjugate) noexcept {
    operand.first = flipped(operand.first, true, conjugate);
    operand.transpose = !operand.transpose;
    operand.conjugate = operand.conjugate != conjugate;
  }
};

struct StridedState {
  Operand operand;
  std::array<Repeat, max_nesting> repeats{};

  [[nodiscard]] Operand describe() const noexcept {
    Operand described = operand;
    described.entries = repeats.data();
    return described;
  }

  void flip(bool conjugate) noexcept { operand.first = flipped(operand.first, true, conjugate); }
};

template <class Outputs>
struct SummedState {
  Outputs outputs;
  HeldRange range;
  Targets targets;
};

template <class T>
constexpr Operand operand_of(Form form, const View& first = {}) noexcept {
  return {first, nullptr, 0, form, element_type<T>, false, false, sizeof(T)};
}

[[noreturn]] SHOAL_API void refuse_nesting();

SHOAL_API void cut_block(Operand& operand, Index row, Index col, Index rows, Index cols);
SHOAL_API BatchState block_of(const BatchState& batch, Index row, Index col, Index rows,
                              Index cols);

}  // namespace detail

/// Equal shapes, evenly spaced; made by `strided`.
template <class T>
class Strided {
 public:
  /// The same part of every item. Throws `InvalidArgument` unless it lies inside.
  [[nodiscard]] Strided block(AnyIndex row, AnyIndex col, AnyIndex rows, AnyIndex cols) const {
    Strided part = *this;
    detail::cut_block(part.state_.operand, row, col, rows, cols);
    return part;
  }

 private:
  friend detail::Access;
  explicit Strided(const detail::StridedState& state) noexcept : state_(state) {}
  detail::StridedState state_;
};

/// Items listed in a host range; made by `gathered`, or by `transposed` or `adjoint` of a range.
template <class T>
class Batch {
 public:
  /// The same part of every item, in a list of its own. Throws `InvalidArgument` unless it lies
  /// inside them all.
  [[nodiscard]] Batch block(AnyIndex row, AnyIndex col, AnyIndex rows, AnyIndex cols) const {
    return Batch(detail::block_of(state_, row, col, rows, cols));
  }

 private:
  friend detail::Access;
  explicit Batch(detail::BatchState state) noexcept : state_(std::move(state)) {}
  detail::BatchState state_;
};

/// Outputs that each take the results of any number of items; made by `summed`.
template <class Outputs>
class Summed {
  friend detail::Access;
  explicit Summed(detail::SummedState<Outputs> state) noexcept : state_(std::move(state)) {}
  detail::SummedState<Outputs> state_;
};

namespace detail {

template <class X>
inline constexpr bool is_matrix = false;
template <class T>
inline constexpr bool is_matrix<Matrix<T>> = true;

template <class R>
concept MatrixRange = Contiguous<R&> && is_matrix<RangeValue<R>>;

/// The element type of an operand in any form, with its const.
template <class X>
struct FormTraits {};
template <class T>
struct FormTraits<Matrix<T>> {
  using Item = T;
};
template <class T>
struct FormTraits<Strided<T>> : FormTraits<Matrix<T>> {};
template <class T>
struct FormTraits<Batch<T>> : FormTraits<Matrix<T>> {};
template <MatrixRange R>
struct FormTraits<R> : FormTraits<RangeValue<R>> {};
// It passes for an operand only so that `describe` gets to say what is wrong.
template <Foreign X>
struct FormTraits<X> {
  using Item = typename ForeignElement<X>::type;
};

template <class X>
using Item = typename FormTraits<std::remove_cvref_t<X>>::Item;

template <class X>
concept Readable = StoredElement<Item<X>>;

template <class X>
concept Writable = Readable<X> && !std::is_const_v<Item<X>>;

template <class X>
concept Computable = Writable<X> && Element<Item<X>>;

template <Readable X>
Operand describe(const X& x) noexcept {
  if constexpr (Foreign<X>) {
    ask_for_view<never<X>>();
    return {};
  } else if constexpr (is_matrix<X>) {
    return operand_of<Item<X>>(Form::lone, erase(x));
  } else if constexpr (MatrixRange<X>) {
    static_assert(sizeof(RangeValue<X>) == sizeof(View));
    return BatchState{operand_of<Item<X>>(Form::listed), borrow(x)}.describe();
  } else {
    return Access::state(x).describe();
  }
}

/// The operand as a value that can be kept: a range becomes a `Batch`.
template <Readable X>
auto keep(X&& x) {
  if constexpr (MatrixRange<X>) {
    return Access::make<Batch<Item<X>>>(
        BatchState{operand_of<Item<X>>(Form::listed), hold(std::forward<X>(x))});
  } else {
    return std::remove_cvref_t<X>(std::forward<X>(x));
  }
}

template <class X>
X flip(X kept, bool conjugate) noexcept {
  if constexpr (is_matrix<X>) {
    return flipped(kept, true, conjugate);
  } else {
    Access::state(kept).flip(conjugate);
    return kept;
  }
}

template <class Outputs>
Summed<Outputs> flip(Summed<Outputs> sum, bool conjugate) noexcept {
  auto& outputs = Access::state(sum).outputs;
  outputs = flip(std::move(outputs), conjugate);
  return sum;
}

template <class X>
concept BatchForm =
    Readable<X> && !is_matrix<std::remove_cvref_t<X>> && !Foreign<std::remove_cvref_t<X>>;

}  // namespace detail

/// `count` items of `first`'s shape, each `stride` elements after the one before.
template <detail::StoredElement T>
Strided<T> strided(const Matrix<T>& first, AnyIndex stride, AnyIndex count) noexcept {
  detail::StridedState state{detail::operand_of<T>(detail::Form::strided, detail::erase(first)),
                             {{{stride, count}}}};
  state.operand.size = 1;
  return detail::Access::make<Strided<T>>(state);
}

/// `count` copies of the batch `first`, whose own items vary fastest. Throws `InvalidArgument`
/// past eight levels.
template <class T>
Strided<T> strided(Strided<T> first, AnyIndex stride, AnyIndex count) {
  auto& state = detail::Access::state(first);
  if (state.operand.size == detail::max_nesting) {
    detail::refuse_nesting();
  }
  state.repeats[static_cast<std::size_t>(state.operand.size++)] = {stride, count};
  return first;
}

/// Items of one shape at the addresses in a host range; `shape.data` is ignored. It borrows a
/// contiguous lvalue range, and owns any other.
template <detail::StoredElement T, std::ranges::input_range Pointers>
  requires std::is_convertible_v<detail::RangeValue<Pointers>, const T*>
auto gathered(const Matrix<T>& shape, Pointers&& pointers) {
  using Item = std::remove_pointer_t<detail::RangeValue<Pointers>>;
  detail::check_on_host(pointers);
  detail::BatchState state{detail::operand_of<T>(detail::Form::gathered, detail::erase(shape)), {}};
  if constexpr (detail::Contiguous<Pointers>) {
    state.range = detail::hold(std::forward<Pointers>(pointers));
  } else {
    state.range = detail::hold_converted<Item*>(pointers);
  }
  return detail::Access::make<Batch<Item>>(std::move(state));
}

/// The same, with the addresses in braces.
template <detail::StoredElement T>
Batch<T> gathered(const Matrix<T>& shape,
                  std::initializer_list<std::type_identity_t<T*>> pointers) {
  return gathered(shape, std::vector<T*>(pointers));
}

/// An output of `gemm`, `axpy` or `fuse`, where item i is added into `outputs[targets[i]]`. gemm's
/// `beta` is applied once to every output, and a range of betas has one for each output.
template <detail::Writable Outputs, std::ranges::input_range Targets>
  requires std::is_integral_v<detail::RangeValue<Targets>>
auto summed(Outputs&& outputs, Targets&& targets) {
  using Target = detail::RangeValue<Targets>;
  using Kept = decltype(detail::keep(std::forward<Outputs>(outputs)));
  detail::check_on_host(targets);
  detail::HeldRange range;
  if constexpr (detail::Contiguous<Targets>) {
    range = detail::hold(std::forward<Targets>(targets));
  } else {
    range = detail::hold_converted<Target>(targets);
  }
  const detail::Targets described{range.data, range.size, std::uint8_t{sizeof(Target)},
                                  std::is_signed_v<Target>};
  return detail::Access::make<Summed<Kept>>(detail::SummedState<Kept>{
      detail::keep(std::forward<Outputs>(outputs)), std::move(range), described});
}

/// The same, with the targets in braces.
template <detail::Writable Outputs>
auto summed(Outputs&& outputs, std::initializer_list<AnyIndex> targets) {
  return summed(std::forward<Outputs>(outputs), std::vector<Index>(targets.begin(), targets.end()));
}

/// Every item transposed. It borrows an lvalue range, and owns an rvalue one.
template <detail::BatchForm X>
auto transposed(X&& batch) {
  return detail::flip(detail::keep(std::forward<X>(batch)), false);
}

/// Every item transposed and conjugated. It borrows an lvalue range, and owns an rvalue one.
template <detail::BatchForm X>
auto adjoint(X&& batch) {
  return detail::flip(detail::keep(std::forward<X>(batch)), true);
}

/// Every output transposed.
template <class Outputs>
Summed<Outputs> transposed(Summed<Outputs> sum) noexcept {
  return detail::flip(std::move(sum), false);
}

/// Every output transposed and conjugated.
template <class Outputs>
Summed<Outputs> adjoint(Summed<Outputs> sum) noexcept {
  return detail::flip(std::move(sum), true);
}

}  // namespace shoal
