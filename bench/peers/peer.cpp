#include "peers/peer.hpp"

#include <shoal/error.hpp>

namespace shoal::bench {

std::unique_ptr<Peer> load_peer(std::string_view key, int threads) {
  if (key == "blaspp") {
    return load_blaspp();
  }
  if (key == "openblas") {
    return load_openblas(threads);
  }
  if (key == "mkl") {
    return load_mkl(threads);
  }
  if (key == "mkl-jit") {
    return load_mkl_jit(threads);
  }
  if (key == "libxsmm" || key == "lookup") {
    return load_libxsmm(threads, key == "lookup");
  }
  if (key == "stream") {
    return load_stream(threads);
  }
  if (key == "compact") {
    return load_mkl_compact(threads);
  }
  throw InvalidArgument("there is no peer " + std::string{key});
}

}  // namespace shoal::bench
