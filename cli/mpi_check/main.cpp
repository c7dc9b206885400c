// shoal-mpi-check: prints which rank has which device, and tries each call of shoal::mpi.

#include <shoal/mpi.hpp>
#include <shoal/shoal.hpp>

#include <algorithm>
#include <array>
#include <cstdio>
#include <string>
#include <string_view>

#include "checks.hpp"

namespace shoal::cli {
namespace {

constexpr const char* usage = R"(Usage: mpirun -n N shoal-mpi-check
Prints the map of ranks to devices, and checks each call of shoal::mpi on them.

Environment:
  SHOAL_DEVICE         The type of device to spread the ranks over, such as cuda or sim
  SHOAL_MPI_GPU_AWARE  1 or 0: whether MPI is given device memory; by default MPI is asked
)";

using Text = std::array<char, 96>;

struct Seat {
  Text node{}, device{}, bus{}, name{};
  int threads = 0;
  int sharing = 0;
  int numa_node = -1;
  bool on_gpu = false;
  bool direct = false;
};

Text text_of(const std::string& words) {
  Text text{};
  words.copy(text.data(), text.size() - 1);
  return text;
}

Seat seat_of(const mpi::Placement& place) {
  std::array<char, MPI_MAX_PROCESSOR_NAME + 1> node{};
  int length = 0;
  MPI_Get_processor_name(node.data(), &length);
  const Device& device = place.device;
  return {text_of(node.data()),
          text_of(to_string(device.id())),
          text_of(device.info().pci_bus_id.value_or("-")),
          text_of(device.info().name),
          place.threads,
          place.ranks_on_device,
          device.locality().numa_node.value_or(-1),
          !Device::host().can_access(device),
          mpi::is_gpu_aware(device)};
}

void print_map(const std::vector<Seat>& seats) {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING + 1> library{};
  int length = 0;
  MPI_Get_library_version(library.data(), &length);
  const std::string text = library.data();
  std::printf("Shoal %s, on %s\n\n", std::string(version()).c_str(),
              text.substr(0, text.find_first_of(",\n")).c_str());

  int width = 4;
  for (const Seat& seat : seats) {
    width = std::max(width, static_cast<int>(std::string_view{seat.node.data()}.size()));
  }
  std::printf("rank  %-*s  device       shared by  threads  numa  bus           memory  name\n",
              width, "node");
  for (int rank = 0; const Seat& seat : seats) {
    std::printf("%4d  %-*s  %-11s  %9d  %7d  %4s  %-12s  %-6s  %s\n", rank++, width,
                seat.node.data(), seat.device.data(), seat.sharing, seat.threads,
                seat.numa_node < 0 ? "-" : std::to_string(seat.numa_node).c_str(), seat.bus.data(),
                !seat.on_gpu  ? "host"
                : seat.direct ? "direct"
                              : "staged",
                seat.name.data());
  }
  std::printf("\n");
}

int run(int rank, int size) {
  const mpi::Placement place = mpi::place(MPI_COMM_WORLD);
  Queue host{Device::host(), Mode::immediate};
  std::optional<Queue> queue;
  std::vector<Seat> seats(size);
  mpi::check(MPI_COMM_WORLD, host, [&] {
    queue.emplace(place.device);
    const Seat own = seat_of(place);
    mpi::gather(MPI_COMM_WORLD, host, &own, seats.data(), 1, 0);
  });
  if (rank == 0) {
    print_map(seats);
  }

  int failed = 0;
  const std::vector<RankCheck> checks = rank_checks();
  for (const RankCheck& check : checks) {
    if (rank == 0) {  // first, so that a crash inside MPI shows where it was
      std::printf("%-36s", check.name.c_str());
      std::fflush(stdout);
    }
    std::string verdict = "ok";
    try {
      mpi::check(MPI_COMM_WORLD, *queue, [&] { check.run(*queue); });
    } catch (const Error& error) {
      verdict = std::string("FAILED: ") + error.what();
      ++failed;
    }
    if (rank == 0) {
      std::printf("%s\n", verdict.c_str());
    }
  }
  if (rank == 0) {
    std::printf("\n%d of %zu checks passed on %d rank%s\n",
                static_cast<int>(checks.size()) - failed, checks.size(), size,
                size == 1 ? "" : "s");
  }
  return failed == 0 ? 0 : 1;
}

}  // namespace
}  // namespace shoal::cli

int main(int argc, char** argv) {
  if (argc > 1) {
    const bool asks =
        argc == 2 && (std::string_view{argv[1]} == "--help" || std::string_view{argv[1]} == "-h");
    std::fputs(shoal::cli::usage, asks ? stdout : stderr);
    return asks ? 0 : 2;
  }
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int status = 1;
  try {
    status = shoal::cli::run(rank, size);
  } catch (const std::exception& error) {
    const bool on_all = dynamic_cast<const shoal::mpi::RankFailure*>(&error) != nullptr;
    if (rank == 0 || !on_all) {
      std::fprintf(stderr, "shoal-mpi-check: %s\n", error.what());
    }
    if (!on_all) {
      MPI_Abort(MPI_COMM_WORLD, 1);
    }
  }
  MPI_Finalize();
  return status;
}
