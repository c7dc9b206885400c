#pragma once

#include <shoal/batch.hpp>
#include <shoal/context.hpp>
#include <shoal/detail/access.hpp>
#include <shoal/detail/export.hpp>
#include <shoal/detail/function.hpp>
#include <shoal/detail/range.hpp>
#include <shoal/device.hpp>
#include <shoal/source_location.hpp>

#include <concepts>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace shoal {

namespace runtime {
struct OperationState;
}

namespace detail {

/// `count` views of one shape, spaced as in a strided batch. Strides count elements of `size`
/// bytes.
struct Extent {
  View first;
  Index size = 1;
  Index count = 1;
  std::vector<Repeat> levels;
  bool written = false;
};

struct PartState {
  std::shared_ptr<Closure<const Site&>> body;
  Target target = Target::host;
  SourceLocation where;
  std::vector<Extent> extents;
};

SHOAL_API void add_extents(const Operand& operand, bool written, std::vector<Extent>& extents);

}  // namespace detail

/// A body or a declaration of a custom operation; made by `on_host`, `reads` and their like.
class OperationPart {
  friend detail::Access;
  explicit OperationPart(detail::PartState state) noexcept : state_(std::move(state)) {}
  detail::PartState state_;
};

namespace detail {

template <class F, class Context>
concept BodyFor = std::invocable<std::decay_t<F>&, Context&>;

template <class Context, class F>
OperationPart make_body(F&& body, SourceLocation where, Target target = Context::target) {
  std::decay_t<F> owned(std::forward<F>(body));
  auto call = [function = std::move(owned)](const Site& site) mutable {
    Context context{site};
    static_cast<void>(function(context));
  };
  return Access::make<OperationPart>(
      PartState{make_closure<const Site&>(std::move(call)), target, where, {}});
}

template <class X>
concept Declarable = Readable<X> || Contiguous<const X&>;

template <class X>
void declare(const X& x, bool written, std::vector<Extent>& extents) {
  if constexpr (Readable<X> && !(Foreign<X> && Contiguous<const X&>)) {
    add_extents(describe(x), written, extents);
  } else {
    const HeldRange range = borrow(x);
    extents.push_back({{range.data, range.size, 1, 1, 0}, sizeof(RangeValue<X>), 1, {}, written});
  }
}

template <class... X>
OperationPart make_declaration([[maybe_unused]] bool written, const X&... memory) {
  PartState state;
  (declare(memory, written, state.extents), ...);
  return Access::make<OperationPart>(std::move(state));
}

/// A name that notes where it was written, since no default argument can follow a pack.
struct NameAt {
  template <std::convertible_to<std::string_view> Text>
  NameAt(const Text& given, SourceLocation at = SourceLocation::current())
      : text(given), where(at) {}

  std::string_view text;
  SourceLocation where;
};

}  // namespace detail

/// The body for `cpu`, `reference` and `sim`. It runs in queue order, and may touch device memory.
template <detail::BodyFor<HostContext> F>
OperationPart on_host(F&& body, SourceLocation where = SourceLocation::current()) {
  return detail::make_body<HostContext>(std::forward<F>(body), where);
}

/// The body that `reference` takes before `on_host`'s.
template <detail::BodyFor<HostContext> F>
OperationPart on_reference(F&& body, SourceLocation where = SourceLocation::current()) {
  return detail::make_body<HostContext>(std::forward<F>(body), where, detail::Target::reference);
}

/// @{
/// The body for one GPU backend. It is called with the device current, and puts its work on the
/// context's stream.
template <detail::BodyFor<CudaContext> F>
OperationPart on_cuda(F&& body, SourceLocation where = SourceLocation::current()) {
  return detail::make_body<CudaContext>(std::forward<F>(body), where);
}
template <detail::BodyFor<HipContext> F>
OperationPart on_hip(F&& body, SourceLocation where = SourceLocation::current()) {
  return detail::make_body<HipContext>(std::forward<F>(body), where);
}
template <detail::BodyFor<SyclContext> F>
OperationPart on_sycl(F&& body, SourceLocation where = SourceLocation::current()) {
  return detail::make_body<SyclContext>(std::forward<F>(body), where);
}
template <detail::BodyFor<MetalContext> F>
OperationPart on_metal(F&& body, SourceLocation where = SourceLocation::current()) {
  return detail::make_body<MetalContext>(std::forward<F>(body), where);
}
/// @}

/// Declares, for `sim` to check, memory that an operation reads: spans, buffers, views or batches.
template <detail::Declarable... X>
OperationPart reads(const X&... memory) {
  return detail::make_declaration(false, memory...);
}

/// Declares memory that an operation writes in full. What it updates, it both reads and writes.
template <detail::Declarable... X>
OperationPart writes(const X&... memory) {
  return detail::make_declaration(true, memory...);
}

/// A custom operation with a body for each backend, which any queue can run any number of times.
/// Copies share the bodies.
class SHOAL_API Operation {
 public:
  /// Takes its parts in any order. Throws `InvalidArgument` for two bodies with one tag, or for a
  /// declaration that no memory could hold.
  template <std::same_as<OperationPart>... Parts>
  explicit Operation(std::string_view name, const Parts&... parts)
      : state_(assemble(name, {&parts...})) {}

  /// Shares the other's bodies. There is no move, so that none is ever left without them.
  Operation(const Operation&) noexcept = default;
  /// Shares the other's bodies.
  Operation& operator=(const Operation&) noexcept = default;
  ~Operation() = default;

  /// The name that errors, observers and traces give it.
  [[nodiscard]] const std::string& name() const noexcept;
  /// Whether it has a body for the device.
  [[nodiscard]] bool runs_on(Device device) const noexcept;

 private:
  friend detail::Access;
  static std::shared_ptr<const runtime::OperationState> assemble(
      std::string_view name, std::initializer_list<const OperationPart*> parts);

  std::shared_ptr<const runtime::OperationState> state_;
};

}  // namespace shoal
