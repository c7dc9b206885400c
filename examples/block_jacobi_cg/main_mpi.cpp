// mpirun -n N block_jacobi_cg_mpi [FILE.mtx]: the same solve, with the rows shared among ranks.

#include <shoal/mpi.hpp>
#include <shoal/shoal.hpp>

#include <fmt/format.h>

#include <chrono>
#include <iostream>
#include <optional>
#include <stdexcept>

#include "cg.hpp"
#include "device_matrix.hpp"
#include "matrix_program.hpp"
#include "preconditioner.hpp"
#include "system.hpp"

namespace block_jacobi {
namespace {

namespace mpi = shoal::mpi;

/// Each rank has a run of whole blocks, so the preconditioner needs no communication.
struct Shares {
  Shares(const Csr& a, const std::vector<Index>& cuts, int rank, int ranks) {
    std::vector<double> costs;
    for (std::size_t block = 1; block < cuts.size(); ++block) {
      const Index size = cuts[block] - cuts[block - 1];
      costs.push_back(static_cast<double>(
          size * size + 2 * Index{a.starts[cuts[block]] - a.starts[cuts[block - 1]]}));
    }
    const shoal::Partition partition{costs, ranks, shoal::Split::contiguous};
    auto first = cuts.begin();
    for (int part = 0; part < ranks; ++part) {
      const auto last = first + std::ssize(partition.items(part));
      rows.push_back(*last - *first);
      if (part == rank) {
        own_cuts.assign(first, last + 1);
      }
      first = last;
    }
  }

  std::vector<Index> rows;  ///< Of each rank.
  std::vector<Index> own_cuts;
};

// Every rank reads the whole matrix, and gathers the whole of x for each product. A large solver
// would exchange only the entries that its rows touch, with `send_receive`.
void solve(MPI_Comm comm, shoal::Queue& queue, const char* path) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  const Csr a{path != nullptr ? matrix_market::read(path) : model_problem()};
  const std::vector<double> b = right_side(a);
  const Shares shares{a, cut_into_blocks(a, largest_block), rank, ranks};
  const Index first = shares.own_cuts.front();
  const Index last = shares.own_cuts.back();
  DeviceMatrix own_rows{queue, a.rows(first, last)};
  shoal::Buffer<double> whole{queue, a.order()};
  shoal::Buffer<double> norms{queue, ranks};

  const auto start = std::chrono::steady_clock::now();
  const BlockJacobi preconditioner{queue, a, shares.own_cuts};
  const Across across{
      .sum = [&](double* scalar) { mpi::allreduce(comm, queue, scalar, scalar, 1); },
      .norm =
          [&](double* scalar) {
            mpi::allgather(comm, queue, scalar, norms.data(), 1);
            shoal::nrm2(queue, shoal::column(norms.data(), ranks), std::span{scalar, 1});
          }};
  const Solution solution = conjugate_gradients(
      queue,
      [&](auto x, auto y) {
        mpi::allgather(comm, queue, x.data(), whole.data(), shares.rows);
        own_rows.multiply(queue, whole.span(), y);
      },
      [&](auto r, auto z) { preconditioner.apply(queue, r, z); },
      {b.begin() + first, b.begin() + last}, tolerance, 100 + 10 * a.order(), &across);
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;

  std::vector<double> x(a.order());
  mpi::gather(comm, queue, solution.x.data(), x.data(), shares.rows, 0);
  if (rank != 0) {
    return;
  }
  const double residual = relative_residual(a, x, b);
  fmt::print(
      "device  {} (rank 0 of {})\nmatrix  order {}, {} nonzeros\nrows    {} to {} on each rank\n\n",
      queue.device().description(), ranks, a.order(), a.values.size(),
      std::ranges::min(shares.rows), std::ranges::max(shares.rows));
  fmt::print("{:<16}{:>12}{:>16}{:>12}\n", "preconditioner", "iterations", "true residual", "time");
  fmt::print("{:<16}{:>12}{:>16.1e}{:>9.1f} ms\n", "block Jacobi", solution.iterations, residual,
             time.count());
  if (!solution.converged || !(residual <= 10 * tolerance)) {
    throw std::runtime_error("it did not converge: the matrix is singular, or nearly so");
  }
}

// Whatever one rank throws, all of them do.
void run(const char* path) {
  const mpi::Placement place = mpi::place(MPI_COMM_WORLD);
  shoal::Queue host{shoal::Device::host()};
  mpi::check(MPI_COMM_WORLD, host, [&] {
    shoal::Queue queue{place.device};
    solve(MPI_COMM_WORLD, queue, path);
  });
}

}  // namespace
}  // namespace block_jacobi

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank != 0) {  // it would only repeat rank 0's words
    std::cout.rdbuf(nullptr);
    std::cerr.rdbuf(nullptr);
  }
  const int status = matrix_market::run_program(
      argc, argv, "block_jacobi_cg_mpi",
      "Solves A x = b as block_jacobi_cg does, on the ranks that mpirun starts.",
      block_jacobi::run);
  MPI_Finalize();
  return status;
}
