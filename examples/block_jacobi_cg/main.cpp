// block_jacobi_cg [FILE.mtx]: conjugate gradients, with and without blocks in the preconditioner.

#include <shoal/shoal.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <stdexcept>

#include "cg.hpp"
#include "device_matrix.hpp"
#include "matrix_program.hpp"
#include "preconditioner.hpp"
#include "system.hpp"

namespace block_jacobi {
namespace {

class Comparison {
 public:
  explicit Comparison(const char* path)
      : a_(path != nullptr ? matrix_market::read(path) : model_problem()) {}

  void run() {
    const std::vector<Index> cuts = cut_into_blocks(a_, largest_block);
    std::vector<Index> sizes;
    std::transform(cuts.begin() + 1, cuts.end(), cuts.begin(), std::back_inserter(sizes),
                   std::minus{});
    fmt::print("device  {}\nmatrix  order {}, {} nonzeros\nblocks  {}, of {} to {} rows\n\n",
               queue_.device().description(), a_.order(), a_.values.size(), sizes.size(),
               std::ranges::min(sizes), std::ranges::max(sizes));
    fmt::print("{:<16}{:>12}{:>16}{:>12}\n", "preconditioner", "iterations", "true residual",
               "time");
    const bool solved = solve<BlockJacobi>("block Jacobi", cuts);
    solve<Jacobi>("diagonal");
    if (!solved) {
      throw std::runtime_error("it did not converge: the matrix is singular, or nearly so");
    }
  }

 private:
  // The time includes making the preconditioner and the plan.
  template <class Preconditioner, class... Arguments>
  bool solve(const char* name, const Arguments&... arguments) {
    const auto iterate = [&](Index most) {
      const Preconditioner preconditioner{queue_, a_, arguments...};
      return conjugate_gradients(
          queue_, [&](auto x, auto y) { on_device_.multiply(queue_, x, y); },
          [&](auto r, auto z) { preconditioner.apply(queue_, r, z); }, b_, tolerance, most);
    };
    iterate(1);  // a GPU loads its kernels and libraries
    const auto start = std::chrono::steady_clock::now();
    const Solution solution = iterate(100 + 10 * a_.order());
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    const double residual = relative_residual(a_, solution.x, b_);
    const bool solved = solution.converged && residual <= 10 * tolerance;
    fmt::print("{:<16}{:>12}{:>16.1e}{:>9.1f} ms{}\n", name, solution.iterations, residual,
               time.count(), solved ? "" : "  not converged");
    return solved;
  }

  const Csr a_;
  const std::vector<double> b_ = right_side(a_);
  shoal::Queue queue_;
  DeviceMatrix on_device_{queue_, a_};
};

}  // namespace
}  // namespace block_jacobi

int main(int argc, char** argv) {
  return matrix_market::run_program(argc, argv, "block_jacobi_cg",
                                    "Solves A x = b by conjugate gradients, for a symmetric "
                                    "positive definite matrix in Matrix\n"
                                    "Market format, or a built-in one.",
                                    [](const char* path) { block_jacobi::Comparison{path}.run(); });
}
