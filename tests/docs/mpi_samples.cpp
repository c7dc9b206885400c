// A sample starts MPI, so this is a plain program, for two ranks.

#include <shoal/mpi.hpp>
#include <shoal/shoal.hpp>

#include <vector>

int main(int argc, char** argv) {
  const int n = 3;
#include "mpi/many-devices-and-machines.cpp"

  double sum = 0;
  MPI_Comm comm = MPI_COMM_WORLD;
  const auto solve = [&](MPI_Comm, shoal::Queue& on) { on.copy(x.data(), &sum, 1); };
#include "mpi/failures.cpp"

  const int ranks = 2, depth = 5;
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  const std::vector outputs(6, shoal::col_major(x.data(), 1, 1));
#include "mpi/sharing-out-a-batch.cpp"

  MPI_Finalize();
  return sum == 2 && mine.size() == 3 ? 0 : 1;
}
