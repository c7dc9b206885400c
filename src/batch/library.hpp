#pragma once

#include "api/batch/entries.hpp"

// libshoal-batch needs only the C library, and loads Shoal at its first call. If it were linked to
// Shoal, preloading it would bring in the system's C++ runtime ahead of a newer one of the
// program's.
namespace shoal::batch {

void run(const detail::BatchBlasCall& call);
void run(const detail::BatchLuCall& call);

}  // namespace shoal::batch
