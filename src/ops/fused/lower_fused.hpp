#pragma once

#include "ops/fused/fused.hpp"
#include "ops/fused/recorder.hpp"
#include "ops/lowering/lowering.hpp"

#include <span>

namespace shoal::ops {

inline constexpr std::size_t most_fused_operands = 64;

struct FusedParameter {
  const char* name;
  detail::FusedOperand given;
  bool replaceable = false;  ///< Whether an output may have its very elements.
};

/// A call of `fuse`, or of a routine that is a fused function of the library's own.
struct FusedCall {
  const char* name;
  std::span<const FusedParameter> parameters;
  const Values* info;
  const Values* uplo;
  /// Gets the operands' first values, and leaves their last ones in their place.
  detail::FunctionRef<Recorder&, std::span<Node>, Uplo> body;
};

/// Checks the call, and has the body record each combination of shapes.
void lower(const FusedCall& call, const MemoryCheck& check_memory, Fused& lowered);

}  // namespace shoal::ops
