#pragma once

#include "backend/level3.hpp"

#include <shoal/index.hpp>
#include <shoal/operation.hpp>
#include <shoal/source_location.hpp>

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <variant>

namespace shoal::backend {

class DiscreteDevice;

/// Between ranges that do not overlap.
struct Copy {
  const void* from = nullptr;
  void* to = nullptr;
  Index bytes = 0;
  DiscreteDevice* source = nullptr;  ///< Null if the host can touch that end.
  DiscreteDevice* destination = nullptr;
  /// The queue's device cannot reach both ends, so the runtime takes it through the host.
  bool staged = false;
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
  std::function<void(Workers*, Stream*)> run;
  bool declares = false;
  std::span<const detail::Extent> extents;
};

/// One call, checked and lowered. It owns all that describes it.
struct Operation {
  const char* name = "";
  SourceLocation where;
  std::variant<Level3, Copy, Fill, Custom> what;
};

/// Builds a visitor from one lambda for each alternative.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace shoal::backend
