#pragma once

#include "ops/blas/accumulate.hpp"
#include "ops/blas/fill.hpp"
#include "ops/blas/level1.hpp"
#include "ops/blas/level3_list.hpp"
#include "ops/family.hpp"
#include "ops/fused/fused.hpp"
#include "ops/linalg/decomposition.hpp"
#include "ops/linalg/lapack.hpp"
#include "ops/unbatched.hpp"

#include <shoal/source_location.hpp>

#include <optional>
#include <utility>
#include <variant>

namespace shoal::ops {

/// One call, checked and lowered. It owns all that describes it.
struct Operation {
  // As an aggregate it would be cleared as a whole first, which costs as much as a small copy.
  Operation() {}  // NOLINT(*-use-equals-default)
  template <class Op>
  Operation(const char* routine, SourceLocation place, Op&& op)
      : name(routine), where(place), what(std::forward<Op>(op)) {}

  const char* name = "";
  SourceLocation where;
  /// A new one holds the first of these, which costs least to replace.
  std::variant<Copy, Fill, Custom, Level3, Level1, Lapack, Decomposition, FillViews, Accumulate,
               Fused, Level3List>
      what;

  /// Calls `visit(op)` if it is of a `Family`, and returns whether it is.
  template <class Visit>
  bool if_batch(const Visit& visit) const {  // NOLINT(*-nodiscard)
    return std::visit(
        [&]<class Op>(const Op& op) {
          if constexpr (Family<Op>) {
            visit(op);
          }
          return Family<Op>;
        },
        what);
  }

  [[nodiscard]] Nature nature() const {
    return std::visit([](const auto& op) { return op.nature(); }, what);
  }

  void for_each_access(VisitAccess visit) const {
    std::visit(
        [&]<class Op>(const Op& op) {
          if constexpr (Family<Op>) {
            for (const auto& bin : op.bins()) {
              op.accesses(bin, visit);
            }
          } else {
            op.accesses(visit);
          }
        },
        what);
  }

  /// Null unless it is a copy, of bytes or of views.
  [[nodiscard]] const Ends* ends() const noexcept {
    if (const auto* views = std::get_if<Level1>(&what)) {
      return views->action == Level1::Action::copy ? &views->ends : nullptr;
    }
    const auto* bytes = std::get_if<Copy>(&what);
    return bytes != nullptr ? &bytes->ends : nullptr;
  }

  /// The type for which it needs arithmetic in double precision, if there is one.
  [[nodiscard]] std::optional<ElementType> needs_fp64() const {
    const auto [kind, computes, type, output_type] = nature();
    const ElementType wider = math::is_double(type) ? type : output_type;
    return computes && math::is_double(wider) ? std::optional(wider) : std::nullopt;
  }
};

/// Builds a visitor from one lambda for each alternative.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace shoal::ops
