#pragma once

#include "api/memory_check.hpp"
#include "ops/blas/level1.hpp"
#include "ops/blas/level3.hpp"

#include <shoal/level1.hpp>
#include <shoal/level3.hpp>

namespace shoal::ops {

/// Checks a call and fills in `lowered`, which starts out empty and afterwards refers to none of
/// the call's host arguments. A uniform strided batch costs O(1), and any other O(1) per item.
/// `plan` is null unless one is being made.
void lower(const detail::Level3Call& call, const detail::Operand& output, Level3& lowered,
           runtime::PlanMemory* plan);

/// The same outside a plan, for a product of lone views that `is_plain` and `is_apart`. Those two
/// stand for the checks of its memory.
void lower_apart(const detail::Level3Call& call, const detail::Operand& output, Level3& lowered);

/// Like `lower`, for level 1.
void lower(const detail::Level1Call& call, Level1& lowered, runtime::PlanMemory* plan);

const char* name_of(detail::Level1Routine routine);

}  // namespace shoal::ops
