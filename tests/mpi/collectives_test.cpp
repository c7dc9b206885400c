#include "world.hpp"

#include <complex>
#include <numeric>

namespace shoal::test {
namespace {

using mpi::Reduction;

// A chunk of 64 bytes, or 96 on odd ranks, makes several of every array, and cuts some elements in
// two.
class Collectives : public World {
  Setting chunk_{"SHOAL_MPI_CHUNK", rank % 2 == 0 ? "64" : "96"};
};

TEST_F(Collectives, AllreduceOnEveryKindOfMemoryAndInPlace) {
  constexpr Index n = 21;
  Doubles sums = run_of(0, n);
  std::ranges::for_each(sums, [&](double& sum) { sum = size * sum + 50.0 * size * last; });
  for (const auto kind : kinds()) {
    double* const x = pending(kind, run_of(100.0 * rank, n));
    double* const y = pending(kind, Doubles(n + 1, -1));
    mpi::allreduce(world, queue, x, y, n);
    EXPECT_EQ(download(queue, y, n), sums);
    EXPECT_EQ(download(queue, y + n, 1), Doubles{-1});
    mpi::allreduce(world, queue, x, x, n, Reduction::max);
    EXPECT_EQ(download(queue, x, n), run_of(100.0 * last, n));
  }
}

TEST_F(Collectives, AllreduceOfEveryType) {
  const auto reduced = [&]<class T>(T own, Reduction reduction) {
    T* const x = pending(MemoryKind::device, std::vector{own});
    mpi::allreduce(world, queue, x, x, 1, reduction);
    return download(queue, x, 1).front();
  };
  EXPECT_EQ(reduced(static_cast<signed char>(-rank), Reduction::min), -last);
  EXPECT_EQ(reduced(static_cast<short>(1000), Reduction::sum), 1000 * size);
  EXPECT_EQ(reduced(rank == 0 ? SIZE_MAX : 1, Reduction::max), SIZE_MAX);
  EXPECT_EQ(reduced(rank == last ? 1 : UINT32_MAX, Reduction::min), 1);
  std::vector<std::uint8_t> bytes(256, 200);
  mpi::allreduce(world, queue, bytes.data(), bytes.data(), bytes.size());
  EXPECT_EQ(bytes, std::vector(256, static_cast<std::uint8_t>(200 * size)));
  EXPECT_EQ(reduced(3U, Reduction::product), std::pow(3, size));
  EXPECT_EQ(reduced(rank - (1LL << 40), Reduction::max), last - (1LL << 40));
  EXPECT_EQ(reduced(std::complex<float>{1, -2}, Reduction::sum),
            std::complex<float>(1, -2) * static_cast<float>(size));
  EXPECT_EQ(reduced(half{0.5}, Reduction::product), std::pow(0.5, size));
  EXPECT_EQ(reduced(bf16{-rank}, Reduction::min), -last);
}

TEST_F(Collectives, ANarrowWireRoundsToItsPrecision) {
  const std::complex<double> value{1 + 0x1p-9 + 0x1p-20 + 0x1p-40, 2};
  for (const auto& [wire, kept] : {std::pair{Precision::fp64, value.real()},
                                   {Precision::fp32, 1 + 0x1p-9 + 0x1p-20},
                                   {Precision::fp16, 1 + 0x1p-9},
                                   {Precision::bf16, 1}}) {
    auto* const x =
        pending(wire == Precision::fp16 ? std::nullopt : std::optional(MemoryKind::device),
                std::vector(17, rank == last ? value : 0));
    mpi::allreduce(world, queue, x, x, 17, Reduction::sum, wire);
    EXPECT_EQ(download(queue, x, 17), std::vector(17, std::complex{kept, 2.0}));
  }
}

TEST_F(Collectives, BroadcastOfAnyTrivialType) {
  using Odd = std::array<char, 7>;
  const auto made_by = [](int owner) {
    return std::vector(20, Odd{'a', 'b', 'c', 'd', 'e', 'f', static_cast<char>(owner)});
  };
  for (const auto kind : kinds()) {
    Odd* const x = pending(kind, made_by(rank));
    mpi::broadcast(world, queue, x, 20, last);
    EXPECT_EQ(download(queue, x, 20), made_by(last));
  }
}

TEST_F(Collectives, GatherAndScatterWithUnevenCounts) {
  std::vector<Index> counts{11, 0, 3, 9};
  counts.resize(size);
  counts.back() += 2;
  const Index first = std::accumulate(counts.begin(), counts.begin() + rank, Index{0});
  const Index total = std::accumulate(counts.begin(), counts.end(), Index{0});
  const Doubles own = run_of(static_cast<double>(first), counts[rank]);
  for (const auto kind : kinds()) {
    const double* const part = pending(kind, own);
    double* const everywhere = pending(kind, Doubles(total));
    mpi::allgather(world, queue, part, everywhere, counts);
    EXPECT_EQ(download(queue, everywhere, total), run_of(0, total));

    double* const whole = rank == last ? pending(kind, Doubles(total)) : nullptr;
    double* const back = pending(kind, Doubles(own.size()));
    mpi::gather(world, queue, part, whole, counts, last);
    mpi::scatter(world, queue, whole, back, counts, last);
    EXPECT_EQ(download(queue, back, counts[rank]), own);
    EXPECT_TRUE(rank != last || download(queue, whole, total) == run_of(0, total));
  }
}

TEST_F(Collectives, GatherAndScatterInPlace) {
  for (const auto kind : {kinds().front(), kinds().back()}) {
    double* const whole = pending(kind, Doubles(Index{5} * size, rank));
    double* const own = whole + Index{5} * rank;
    mpi::allgather(world, queue, own, whole, 5);
    EXPECT_EQ(download(queue, whole + Index{5} * last, 5), Doubles(5, last));
    const Doubles negated(5, -rank);
    const Doubles stale(5, 99);
    queue.copy(negated.data(), own, 5);
    mpi::gather(world, queue, own, whole, 5, 0);
    queue.copy(stale.data(), own, rank == 0 ? 0 : 5);
    mpi::scatter(world, queue, whole, own, 5, 0);
    EXPECT_EQ(download(queue, own, 5), Doubles(5, -rank));
  }
}

TEST_F(Collectives, SomeRanksMayBeInPlaceAndOthersNot) {
  for (const auto kind : kinds()) {
    double* const whole = pending(kind, Doubles(Index{9} * size, rank));
    double* const own = rank % 2 == 0 ? whole + Index{9} * rank : pending(kind, Doubles(9, rank));
    mpi::allgather(world, queue, own, whole, 9);
    EXPECT_EQ(download(queue, whole + Index{9} * last, 9), Doubles(9, last));
    mpi::allreduce(world, queue, own, whole + Index{9} * rank, 9, Reduction::max);
    EXPECT_EQ(download(queue, whole + Index{9} * rank, 9), Doubles(9, last));
  }
}

TEST_F(Collectives, OneEndMayMakeTwoCallsInEitherOrder) {
  const int peer = rank ^ 1;
  for (int order = 0; order < 2 && peer < size; ++order) {
    const Setting chunk{"SHOAL_MPI_CHUNK", "400000"};  // too long to be buffered
    const Doubles x(120'000, rank);
    Doubles y(x.size());
    if (rank < peer) {
      mpi::send_receive(world, queue, x.data(), x.size(), peer, y.data(), y.size(), peer);
    }
    for (int step = 0; rank > peer && step < 2; ++step) {
      step == order ? mpi::send(world, queue, x.data(), x.size(), peer)
                    : void(mpi::receive(world, queue, y.data(), y.size(), peer));
    }
    EXPECT_EQ(y, Doubles(x.size(), peer));
  }
}

TEST_F(Collectives, NothingIsNothing) {
  double* const none = nullptr;
  EXPECT_NO_THROW(mpi::allreduce(world, queue, none, none, 0));
  EXPECT_NO_THROW(mpi::allgather(world, queue, none, none, 0));
  EXPECT_EQ(mpi::receive(world, queue, none, 0, MPI_PROC_NULL).source, MPI_PROC_NULL);
}

TEST_F(Collectives, ARingOfMessagesOfDifferentLengths) {
  const auto length = [](int sender) { return Index{9} * sender + 2; };
  const int before = (rank + last) % size;
  for (const auto kind : kinds()) {
    double* const y = pending(kind, Doubles(40));
    const mpi::Received got =
        mpi::send_receive(world, queue, pending(kind, run_of(rank, length(rank))), length(rank),
                          (rank + 1) % size, y, 40, before, 7);
    EXPECT_EQ(download(queue, y, got.count), run_of(before, length(before)));
  }
}

TEST_F(Collectives, MessagesFromAnybodyStayWhole) {
  if (rank > 0) {
    mpi::send(world, queue, pending(MemoryKind::device, run_of(rank, 30)), 30, 0, 10 + rank);
  }
  for (int message = 0; rank == 0 && message < last; ++message) {
    double* const y = pending(MemoryKind::device, Doubles(30));
    const mpi::Received got = mpi::receive(world, queue, y, 30, MPI_ANY_SOURCE, MPI_ANY_TAG);
    EXPECT_EQ(got.tag, 10 + got.source);
    EXPECT_EQ(download(queue, y, got.count), run_of(got.source, 30));
  }
  mpi::check(world, queue);
}

TEST_F(Collectives, StagingCopiesOneChunkAheadAndHostMemoryIsNotStaged) {
  struct Copies : Observer {
    void submitted(const OperationRecord& record) override { bytes.push_back(record.bytes); }
    std::vector<Index> bytes;
  };
  double* const x = pending(MemoryKind::device, Doubles(17));
  const auto copies = std::make_shared<Copies>();
  const Observation observation{copies};
  mpi::allreduce(world, queue, x, x, 17);
  const std::vector<Index> out_out_in_out_in_in{64, 64, 64, 8, 64, 8};
  EXPECT_EQ(copies->bytes,
            shares_host_memory(queue.device()) ? std::vector<Index>{} : out_out_in_out_in_in);
}

// It takes 2 GB for each rank, so only the run on two ranks has it.
TEST_F(World, CountsPastTwoToThe31) {
  constexpr Index n = (Index{1} << 31) + 100;
  Buffer<std::uint8_t> x{queue, n};
  const auto probes = [&] {
    std::vector<int> found;
    for (const Index at : {Index{0}, n / 2, n - 101, n - 1}) {
      found.push_back(download(queue, x.data() + at, 1).front());
    }
    return found;
  };
  queue.fill(x.data(), n, rank + 1);
  mpi::allgather(world, queue, x.data() + (rank == 0 ? 0 : n - 50), x.data(), {n - 50, 50});
  EXPECT_EQ(probes(), (Ints{1, 1, 1, 2}));
  mpi::allreduce(world, queue, x.data(), x.data(), n);
  EXPECT_EQ(probes(), (Ints{2, 2, 2, 4}));
  queue.fill(x.data(), n, rank);
  if (rank == 1) {
    mpi::send(world, queue, x.data(), n, 0);
  } else {
    EXPECT_EQ(mpi::receive(world, queue, x.data(), n, 1).count, n);
  }
  EXPECT_EQ(probes(), Ints(4, 1));
}

}  // namespace
}  // namespace shoal::test
