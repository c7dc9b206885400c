#pragma once

#include "backend/level3.hpp"

#include <shoal/level3.hpp>

namespace shoal::blas {

/// Checks a call and fills in `lowered`, which starts out empty and afterwards refers to none of
/// the call's host arguments. A uniform strided batch costs O(1), and any other O(1) per item.
void lower(const detail::Level3Call& call, const detail::Operand& output, backend::Level3& lowered);

}  // namespace shoal::blas
