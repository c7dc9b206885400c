#pragma once

#include <memory>
#include <string>

#include "peer.hpp"

namespace shoal::bench {

/// An OpenMP loop on `threads` threads over the OpenBLAS at `path`. It changes the environment, so
/// call it before any thread starts. Throws `Unavailable` if that library cannot serve.
std::unique_ptr<Peer> load_openblas(const std::string& path, int threads);

}  // namespace shoal::bench
