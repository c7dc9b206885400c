#pragma once

namespace shoal::bench {

/// Prints the cells of Shoal's own kernels as they are measured, the most telling first. False if
/// one failed, or if time ran out.
bool print_tables();

}  // namespace shoal::bench
