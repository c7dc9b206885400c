#pragma once

#include "backend/level3.hpp"

#include <shoal/index.hpp>
#include <shoal/source_location.hpp>

#include <string>
#include <variant>

namespace shoal::backend {

/// Between ranges that do not overlap, each in this device's memory or the host's.
struct Copy {
  const void* from = nullptr;
  void* to = nullptr;
  Index bytes = 0;
};

/// `count` copies of a pattern of bytes.
struct Fill {
  void* to = nullptr;
  Index count = 0;
  std::string pattern;  ///< A string for its inline storage: every element type fits it.
};

/// One call, checked and lowered. It owns all that describes it.
struct Operation {
  const char* name = "";
  SourceLocation where;
  std::variant<Level3, Copy, Fill> what;
};

/// Builds a visitor from one lambda for each alternative.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace shoal::backend
