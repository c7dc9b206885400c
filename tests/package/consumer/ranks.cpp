#include <shoal/mpi.hpp>
#include <shoal/shoal.hpp>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const shoal::mpi::Placement place = shoal::mpi::place(MPI_COMM_WORLD);
  shoal::Queue queue{place.device};
  int ranks = 1;
  shoal::mpi::allreduce(MPI_COMM_WORLD, queue, &ranks, &ranks, 1);
  MPI_Finalize();
  return ranks == 2 ? 0 : 1;
}
