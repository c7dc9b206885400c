#include "openblas.hpp"

#include <shoal/error.hpp>

#include <cstdlib>

#include "blas_loop.hpp"
#include "shared_library.hpp"

namespace shoal::bench {
namespace {

/// The values of `openblas_get_parallel()`.
enum class Threading { none, pthreads, openmp };

class OpenBlas final : public Peer {
 public:
  OpenBlas(const std::string& path, int threads)
      : library_(path),
        config_(library_.get<char*()>("openblas_get_config")()),
        threading_(static_cast<Threading>(library_.get<int()>("openblas_get_parallel")())),
        threads_(threads) {
    if (config_.find("USE64BITINT") != std::string::npos) {
      throw Unavailable(path + " takes 64-bit integers: use an OpenBLAS built for 32-bit ones");
    }
  }

  [[nodiscard]] std::string name() const override { return "OpenBLAS"; }

  [[nodiscard]] std::vector<std::string> facts() const override {
    std::vector<std::string> lines{
        library_.file_of("dgemm_"), config_,
        std::string{"core "} + library_.get<char*()>("openblas_get_corename")()};
    if (threading_ != Threading::openmp) {
      lines.emplace_back("not the OpenMP build, so this is not OpenBLAS at its best");
    }
    return lines;
  }

  [[nodiscard]] std::optional<measure::Runner> runner(measure::Operands& operands) override {
    // With fewer items than threads, its own threads do better than a loop that leaves some idle.
    const bool few_items = operands.workload().count() < threads_;
    library_.get<void(int)>("openblas_set_num_threads")(few_items ? threads_ : 1);
    if (few_items) {
      return blas_loop(library_, operands, 1);
    }
    forbid_nested_threads();
    return blas_loop(library_, operands, threads_);
  }

 private:
  /// If the library has another OpenMP runtime than this program, it cannot see that it is called
  /// from a parallel loop, and would start a team of its own in each of the loop's threads.
  void forbid_nested_threads() const {
    if (auto* set_threads = library_.find<void(int)>("omp_set_num_threads")) {
#pragma omp parallel num_threads(threads_)
      set_threads(1);
    }
  }

  SharedLibrary library_;
  std::string config_;
  Threading threading_;
  int threads_;
};

}  // namespace

std::unique_ptr<Peer> load_openblas(const std::string& path, int threads) {
  // Machines set these to make results repeat, which costs OpenBLAS its best kernels.
  unsetenv("OPENBLAS_CORETYPE");
  unsetenv("OPENBLAS_L2_SIZE");
  return std::make_unique<OpenBlas>(path, threads);
}

}  // namespace shoal::bench
