// shoal-bench-mpi, on two ranks: a partitioned batch against one rank, and collectives against bare
// MPI.

#include <shoal/mpi.hpp>
#include <shoal/shoal.hpp>

#include <algorithm>
#include <cstdio>
#include <functional>
#include <random>
#include <vector>

namespace {

namespace mpi = shoal::mpi;
using shoal::Index;
using Action = std::function<void()>;

int own_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

/// The slower rank's time for one call.
double time_of(const Action& action, int calls) {
  action();
  MPI_Barrier(MPI_COMM_WORLD);
  double time = -MPI_Wtime();
  for (int call = 0; call < calls; ++call) {
    action();
  }
  time += MPI_Wtime();
  MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return time / calls;
}

/// The two take turns, and the figure is the median of the rounds' ratios.
void compare(const char* name, const Action& first, const Action& second, int calls) {
  constexpr int rounds = 41;
  std::vector<std::array<double, 3>> results(rounds);
  for (auto& [ratio, first_time, second_time] : results) {
    first_time = time_of(first, calls);
    second_time = time_of(second, calls);
    ratio = first_time / second_time;
  }
  std::ranges::sort(results);
  const auto [ratio, first_time, second_time] = results[rounds / 2];
  if (own_rank() == 0) {
    std::printf("%-24s%10.1f us%10.1f us%8.2fx  (quartiles %.2f to %.2f)\n", name, 1e6 * first_time,
                1e6 * second_time, ratio, results[rounds / 4][0], results[3 * rounds / 4][0]);
  }
}

/// The products of some items of a batch, in memory of their own.
class Products {
 public:
  Products(shoal::Queue& queue, const std::vector<Index>& sizes) : queue_(queue) {
    Index elements = 0;
    for (const Index n : sizes) {
      elements += 3 * n * n;
    }
    memory_ = shoal::Buffer<double>{queue, elements};
    queue.fill(memory_.data(), elements, 0.5);
    for (double* next = memory_.data(); const Index n : sizes) {
      for (auto* operand : {&a_, &b_, &c_}) {
        operand->push_back(shoal::col_major(std::exchange(next, next + n * n), n, n));
      }
    }
  }

  void run() {
    shoal::gemm(queue_, 1, a_, b_, 0, c_);
    queue_.sync();
  }

 private:
  shoal::Queue& queue_;
  shoal::Buffer<double> memory_;
  std::vector<shoal::Matrix<double>> a_, b_, c_;
};

// Sorted by size, so that halves by count would be far from even.
void time_partition(shoal::Queue& queue, const char* name, Index count) {
  std::minstd_rand random;
  std::vector<Index> sizes(count);
  std::ranges::generate(sizes, [&] { return static_cast<Index>(1 + random() % 64); });
  std::ranges::sort(sizes);
  std::vector<double> costs(count);
  std::ranges::transform(sizes, costs.begin(), [](Index n) { return shoal::item_cost(n, n, n); });

  Products all{queue, own_rank() == 0 ? sizes : std::vector<Index>{}};
  Products share{queue, shoal::Partition{costs, 2}.select(sizes, own_rank())};
  const int calls = static_cast<int>(4000 / count) + 1;
  compare(name, [&] { all.run(); }, [&] { share.run(), mpi::check(MPI_COMM_WORLD, queue); }, calls);
  // What the machine allows: rank 0 does its half twice, or each rank does its own once.
  compare(
      "  with no communication", [&] { own_rank() == 0 ? (share.run(), share.run()) : void(); },
      [&] { share.run(); }, calls);
}

void time_collectives(shoal::Queue& queue) {
  constexpr int count = (1 << 20) / sizeof(double);
  constexpr int half = count / 2;
  std::vector<double> from(count, 1);
  std::vector<double> to(count);
  double* const x = from.data();
  double* const y = to.data();
  MPI_Comm world = MPI_COMM_WORLD;
  const int other = 1 - own_rank();
  const auto against = [](const char* name, const Action& shoal, const Action& bare) {
    compare(name, shoal, bare, 40);
  };
  against(
      "allreduce", [&] { mpi::allreduce(world, queue, x, y, count); },
      [&] { MPI_Allreduce(x, y, count, MPI_DOUBLE, MPI_SUM, world); });
  against(
      "broadcast", [&] { mpi::broadcast(world, queue, x, count, 0); },
      [&] { MPI_Bcast(x, count, MPI_DOUBLE, 0, world); });
  against(
      "allgather", [&] { mpi::allgather(world, queue, x, y, half); },
      [&] { MPI_Allgather(x, half, MPI_DOUBLE, y, half, MPI_DOUBLE, world); });
  against(
      "gather", [&] { mpi::gather(world, queue, x, y, half, 0); },
      [&] { MPI_Gather(x, half, MPI_DOUBLE, y, half, MPI_DOUBLE, 0, world); });
  against(
      "scatter", [&] { mpi::scatter(world, queue, x, y, half, 0); },
      [&] { MPI_Scatter(x, half, MPI_DOUBLE, y, half, MPI_DOUBLE, 0, world); });
  against(
      "send_receive", [&] { mpi::send_receive(world, queue, x, count, other, y, count, other); },
      [&] {
        MPI_Sendrecv(x, count, MPI_DOUBLE, other, 0, y, count, MPI_DOUBLE, other, 0, world,
                     MPI_STATUS_IGNORE);
      });
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int status = 0;
  try {
    const mpi::Placement place = mpi::place(MPI_COMM_WORLD, shoal::DeviceType::cpu);
    if (argc > 1 || place.node_size != 2 || place.threads != 1) {
      throw shoal::InvalidArgument(
          "it takes no arguments, and needs two ranks on one node, with SHOAL_NUM_THREADS=1");
    }
    shoal::Queue queue{place.device};
    const auto heading = [](const char* what, const char* first, const char* second) {
      if (own_rank() == 0) {
        std::printf("\n%-24s%13s%13s\n", what, first, second);
      }
    };
    heading("dgemm, n = 1 to 64", "one rank", "two ranks");
    time_partition(queue, "200 items, 7 MB", 200);
    time_partition(queue, "4,000 items, 130 MB", 4000);
    heading("1 MiB of host memory", "Shoal", "bare MPI");
    time_collectives(queue);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "shoal-bench-mpi: %s\n", error.what());
    status = 1;
  }
  MPI_Finalize();
  return status;
}
