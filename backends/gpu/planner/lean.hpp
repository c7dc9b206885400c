#pragma once

#include "gpu/kernels/arguments.hpp"
#include "ops/fused/fused.hpp"
#include "ops/linalg/lapack.hpp"

#include <optional>

// Chooses the lean kernel for some items, and tells it how to walk through them. Each function
// gives nothing for items that need a general kernel.
namespace shoal::gpu::lean {

struct Choice {
  Kernel kernel;
  Kind kind;
  Bin bin;
};

/// With `same_inputs`, A and B have the same addresses.
std::optional<Choice> for_product(math::ElementType type, const gpu::Bin& given, bool same_inputs);
std::optional<Choice> for_triangle(math::ElementType type, const gpu::Bin& given, bool solves);
std::optional<Choice> for_factorisation(math::ElementType type, const gpu::Bin& given,
                                        bool cholesky);
/// For a solve with given factors.
std::optional<Choice> for_factors(const ops::Lapack& op, const ops::System& system);
/// For a solve in one call.
std::optional<Choice> for_solve(const ops::Fused& op, const ops::Fused::Bin& bin);

}  // namespace shoal::gpu::lean
