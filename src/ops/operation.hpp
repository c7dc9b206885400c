#pragma once

#include "ops/blas/level1.hpp"
#include "ops/blas/level3.hpp"
#include "ops/ends.hpp"
#include "ops/linalg/lapack.hpp"

#include <shoal/index.hpp>
#include <shoal/operation.hpp>
#include <shoal/source_location.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <variant>

namespace shoal::ops {

/// Between ranges that do not overlap.
struct Copy {
  const void* from = nullptr;
  void* to = nullptr;
  Index bytes = 0;
  Ends ends = {};
  bool whole = false;  ///< Whether it fills one of the user's allocations. Few devices ask.
};

/// `count` copies of a pattern of bytes.
struct Fill {
  void* to = nullptr;
  Index count = 0;
  std::string pattern;  ///< A string for its inline storage: every element type fits it.
};

/// The user's own code. A backend meets only a `host_kernel`, and only if it computes on the host.
struct Custom {
  enum class Kind : std::uint8_t { host_function, host_kernel, native };

  Kind kind = Kind::host_function;
  /// A host kernel needs the workers, and a native body the stream. It owns the name and extents.
  std::function<void(backend::Workers*, backend::Stream*)> run;
  bool declares = false;
  std::span<const detail::Extent> extents;
};

/// One call, checked and lowered. It owns all that describes it.
struct Operation {
  const char* name = "";
  SourceLocation where;
  std::variant<Level3, Level1, Lapack, Copy, Fill, Custom> what;

  /// Null unless it is a copy, of bytes or of views.
  [[nodiscard]] const Ends* ends() const noexcept {
    if (const auto* views = std::get_if<Level1>(&what)) {
      return views->action == Level1::Action::copy ? &views->ends : nullptr;
    }
    const auto* bytes = std::get_if<Copy>(&what);
    return bytes != nullptr ? &bytes->ends : nullptr;
  }

  /// The type for which it needs arithmetic in double precision, if there is one.
  [[nodiscard]] std::optional<ElementType> needs_fp64() const noexcept {
    if (const auto* op = std::get_if<Level3>(&what); op != nullptr && math::is_double(op->c_type)) {
      return op->c_type;
    }
    if (const auto* op = std::get_if<Level1>(&what);
        op != nullptr && !op->moves_bits() &&
        (math::is_double(op->x_type) || math::is_double(op->y_type))) {
      return math::is_double(op->x_type) ? op->x_type : op->y_type;
    }
    if (const auto* op = std::get_if<Lapack>(&what); op != nullptr && math::is_double(op->type)) {
      return op->type;
    }
    return std::nullopt;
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
