// MPI_Init gives the lowest thread level, which has to serve.

#include "world.hpp"

const shoal::mpi::Placement& shoal::test::placement() {
  static const mpi::Placement found = mpi::place(MPI_COMM_WORLD);
  return found;
}

int main(int argc, char** argv) {
  const bool refused =
      shoal::test::refused([] { std::ignore = shoal::mpi::place(MPI_COMM_WORLD); }, {"MPI_Init"});
  MPI_Init(&argc, &argv);
  testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return refused ? status : 1;
}
