#include <shoal/error.hpp>

#include "peers/blas_loop.hpp"
#include "peers/peer.hpp"

namespace shoal::bench {
namespace {

/// Its OpenMP build uses one thread inside a parallel loop, and all of them outside.
class OpenBlas final : public Peer {
 public:
  explicit OpenBlas(int threads) : threads_(threads) {
    constexpr int openmp = 2;
    if (library_.get<int()>("openblas_get_parallel")() != openmp) {
      throw Unavailable(library_.file_of("dgemm_") + " is not the OpenMP build of OpenBLAS");
    }
  }

  [[nodiscard]] std::string name() const override { return "OpenBLAS"; }

  [[nodiscard]] std::vector<std::string> facts() const override {
    return {library_.file_of("dgemm_"), library_.get<char*()>("openblas_get_config")(),
            std::string{"core "} + library_.get<char*()>("openblas_get_corename")()};
  }

  [[nodiscard]] Ways ways(measure::Operands& operands) const override {
    return blas_loops(library_, operands, threads_);
  }

 private:
  SharedLibrary library_{openblas_path};
  int threads_;
};

}  // namespace

std::unique_ptr<Peer> load_openblas(int threads) { return std::make_unique<OpenBlas>(threads); }

}  // namespace shoal::bench
