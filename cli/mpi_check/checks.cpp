#include "checks.hpp"

#include <shoal/mpi.hpp>
#include <shoal/shoal.hpp>

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace shoal::cli {
namespace {

// Floats, which every device has, and 5 MB of them, which is more than one chunk.
constexpr Index elements = 1'300'000;

class Trial {
 public:
  Trial(Queue& queue, MemoryKind kind)
      : queue_(queue), x_(queue, elements, kind), y_(queue, elements, kind) {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    queue.fill(x_.data(), elements, rank_ + 1);  // not waited for
    queue.fill(y_.data(), elements, 0);
  }

  void allreduce() {
    mpi::allreduce(MPI_COMM_WORLD, queue_, x_.data(), y_.data(), elements);
    expect(y_, 0, elements, size_ * (size_ + 1) / 2);
    mpi::allreduce(MPI_COMM_WORLD, queue_, x_.data(), x_.data(), elements, mpi::Reduction::min,
                   Precision::fp16);
    expect(x_, 0, elements, 1);
  }

  void broadcast() {
    mpi::broadcast(MPI_COMM_WORLD, queue_, x_.data(), elements, size_ - 1);
    expect(x_, 0, elements, size_);
  }

  void gather_and_scatter() {
    std::vector<Index> counts(size_, elements / size_);
    counts.front() /= 2;
    mpi::allgather(MPI_COMM_WORLD, queue_, x_.data(), y_.data(), counts);
    for (Index rank = 0, first = 0; rank < size_; first += counts[rank++]) {
      expect(y_, first, counts[rank], rank + 1);
    }
    scal(queue_, 2, column(x_.data(), elements));
    mpi::gather(MPI_COMM_WORLD, queue_, x_.data(), y_.data(), counts, 0);
    queue_.fill(x_.data(), elements, 0);
    mpi::scatter(MPI_COMM_WORLD, queue_, y_.data(), x_.data(), counts, 0);
    expect(x_, 0, counts[rank_], Index{2} * (rank_ + 1));
  }

  void ring() {
    const int before = (rank_ + size_ - 1) % size_;
    mpi::send_receive(MPI_COMM_WORLD, queue_, x_.data(), elements, (rank_ + 1) % size_, y_.data(),
                      elements, before);
    expect(y_, 0, elements, before + 1);
  }

 private:
  void expect(const Buffer<float>& buffer, Index first, Index count, Index wanted) {
    std::vector<float> found(count);
    queue_.copy(buffer.data() + first, found.data(), count);
    queue_.sync();
    const auto wrong = std::ranges::find_if(
        found, [&](float value) { return value != static_cast<float>(wanted); });
    if (wrong != found.end()) {
      throw std::runtime_error("element " + std::to_string(first + (wrong - found.begin())) +
                               " is " + std::to_string(*wrong) + ", not " + std::to_string(wanted));
    }
  }

  Queue& queue_;
  Buffer<float> x_;
  Buffer<float> y_;
  int rank_ = 0;
  int size_ = 1;
};

void multiply(Queue& queue) {
  constexpr Index n = 8;
  Buffer<float> a{queue, n * n};
  Buffer<float> c{queue, n * n, MemoryKind::pinned};
  queue.fill(a.data(), a.size(), 1);
  gemm(queue, 1, col_major(a.data(), n, n), col_major(a.data(), n, n), 0,
       col_major(c.data(), n, n));
  queue.sync();
  if (std::ranges::count(c.span(), float{n}) != n * n) {
    throw std::runtime_error("a product of matrices of ones is wrong");
  }
}

void spread_a_failure(Queue& queue) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) {
    queue.call([] { throw std::runtime_error("planted"); });
  }
  try {
    mpi::check(MPI_COMM_WORLD, queue);
  } catch (const mpi::RankFailure& failure) {
    if (failure.rank() == 0) {
      return;
    }
  }
  throw std::runtime_error("a failure on rank 0 did not reach this one");
}

}  // namespace

std::vector<RankCheck> rank_checks() {
  std::vector<RankCheck> checks{{"gemm", multiply}, {"failures", spread_a_failure}};
  for (const MemoryKind kind : {MemoryKind::pinned, MemoryKind::device}) {
    for (const auto& [name, step] : {std::pair{"allreduce", &Trial::allreduce},
                                     {"broadcast", &Trial::broadcast},
                                     {"gather and scatter", &Trial::gather_and_scatter},
                                     {"send and receive", &Trial::ring}}) {
      checks.push_back(
          {name + (", " + to_string(kind)) + " memory", [kind, member = step](Queue& queue) {
             std::optional<Trial> trial;  // no rank may be missing from a ring
             mpi::check(MPI_COMM_WORLD, queue, [&] { trial.emplace(queue, kind); });
             ((*trial).*member)();
           }});
    }
  }
  return checks;
}

}  // namespace shoal::cli
