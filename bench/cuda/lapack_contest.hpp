#pragma once

#include <shoal/shoal.hpp>

namespace shoal::bench {

/// Times `potrf` beside cuSOLVER's batched call, and `getrf` beside cuBLAS's. Throws `Error` if
/// they disagree.
void print_factorisations(Queue& queue);

}  // namespace shoal::bench
