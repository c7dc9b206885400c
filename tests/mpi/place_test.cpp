#include "world.hpp"

#include <sched.h>

#include <numeric>
#include <thread>

namespace shoal::test {
namespace {

class Place : public World {
 protected:
  Ints of_all(int own) {
    Ints all(size);
    mpi::allgather(world, queue, &own, all.data(), 1);
    return all;
  }
};

TEST_F(Place, SpreadsTheRanksOverTheDevices) {
  const mpi::Placement& own = placement();
  const int devices = Device::count(own.device.id().type);
  EXPECT_EQ(own.node_rank, rank);
  EXPECT_STREQ(std::to_string(own.node_size).c_str(), std::getenv("SHOAL_TEST_RANKS"));
  EXPECT_EQ(own.device.id().index, rank % devices);
  EXPECT_EQ(own.ranks_on_device, std::max(size / devices, 1));
}

TEST_F(Place, SharesTheCpusAndThePoolObeys) {
  const Ints threads = of_all(placement().threads);
  const auto cpus = static_cast<int>(std::thread::hardware_concurrency());
  EXPECT_LE(std::accumulate(threads.begin(), threads.end(), 0), std::max(cpus, size));
  Queue host{Device::host()};
  EXPECT_EQ(host.native<HostContext>().threads(), placement().threads);
  EXPECT_EQ(Device::host().info().threads, placement().threads);
  EXPECT_TRUE(multiplies_in_parallel(host));
}

TEST_F(Place, OthersMakeWayForARankThatNamesItsDevice) {
  const Setting device{"SHOAL_DEVICE", rank == last ? "sim:0" : "sim"};
  const Ints indices = of_all(mpi::place(world).device.id().index);
  EXPECT_EQ(indices.back(), 0);
  EXPECT_EQ(std::ranges::count(indices, 1), size / 2);
  EXPECT_EQ(mpi::place(world, DeviceType::reference).device.id(), DeviceId::reference());
}

TEST_F(Place, AMissingDeviceIsAnErrorOnAll) {
  const Setting device{"SHOAL_DEVICE", rank == last ? "sim:9" : "cpu"};
  EXPECT_TRUE(throws<Unavailable>([&] { std::ignore = mpi::place(world); },
                                  {"rank " + std::to_string(last), "sim:9"}));
}

TEST_F(Place, GpuAwarenessCanBeOverridden) {
  EXPECT_FALSE(mpi::is_gpu_aware(queue.device()));
  const Setting on{"SHOAL_MPI_GPU_AWARE", "1"};
  EXPECT_TRUE(mpi::is_gpu_aware(queue.device()));
  const Setting wrong{"SHOAL_MPI_GPU_AWARE", "maybe"};
  EXPECT_TRUE(
      refused([&] { mpi::is_gpu_aware(queue.device()); }, {"SHOAL_MPI_GPU_AWARE", "0 or 1"}));
}

// It has a run of its own, since the topology and sim's settings are read once. Even CPUs are on
// the socket of the first card, and odd ones on that of the second.
TEST(Topology, EachRankGetsTheCardOnItsSocket) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  cpu_set_t cpus;
  CPU_ZERO(&cpus);
  CPU_SET(1 - rank, &cpus);
  int unpinned = sched_setaffinity(0, sizeof cpus, &cpus) != 0 ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &unpinned, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  if (unpinned != 0) {
    GTEST_SKIP() << "it needs CPUs 0 and 1";
  }
  const Setting topology{"HWLOC_XMLFILE", TWO_SOCKETS_XML};
  const Setting cards{"SHOAL_SIM", "pci=0000:02:00.0+0000:83:00.0"};
  EXPECT_EQ(mpi::place(MPI_COMM_WORLD, DeviceType::sim).device.id(), DeviceId::sim(1 - rank));
}

}  // namespace
}  // namespace shoal::test
