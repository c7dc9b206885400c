#include "world.hpp"

namespace shoal::test {
namespace {

class Failures : public World {
 protected:
  /// The last rank is to be named.
  template <class E = Error>
  testing::AssertionResult blames_last(const Action& action, std::string_view cause) {
    return throws<E>(action, {"rank " + std::to_string(last) + ": ", cause});
  }

  void fail_on_last() {
    if (rank == last) {
      queue.call([] { throw DeviceError("planted"); });
    }
  }

  /// After every failure the ranks are in step again.
  void TearDown() override {
    int ones = 1;
    mpi::allreduce(world, queue, &ones, &ones, 1);
    EXPECT_EQ(ones, size);
  }

  Doubles x = Doubles(8, 1);
  Doubles y = Doubles(32, 2);
};

TEST_F(Failures, CheckNamesTheLowestRankAndKeepsEachOnesOwnCause) {
  if (rank >= size / 2) {
    queue.call(failing(rank + 1));
  }
  try {
    mpi::check(world, queue);
    ADD_FAILURE() << "it threw nothing";
  } catch (const mpi::RankFailure& failure) {
    EXPECT_EQ(failure.rank(), size / 2);
    EXPECT_EQ(failure.cause() ? planted_in([&] { std::rethrow_exception(failure.cause()); }) : 0,
              rank >= size / 2 ? rank + 1 : 0);
  }
}

TEST_F(Failures, AFailedQueueStopsEveryCollectiveBeforeItWrites) {
  for (const Action& call : std::initializer_list<Action>{
           [&] { mpi::allreduce(world, queue, x.data(), y.data(), 8); },
           [&] { mpi::broadcast(world, queue, rank == 0 ? x.data() : y.data(), 8, 0); },
           [&] { mpi::allgather(world, queue, x.data(), y.data(), 8); },
           [&] { mpi::gather(world, queue, x.data(), y.data(), 8, 0); },
           [&] { mpi::scatter(world, queue, x.data(), y.data(), 2, 0); }}) {
    fail_on_last();
    EXPECT_TRUE(blames_last<DeviceError>(call, "planted"));
    EXPECT_EQ(y, Doubles(32, 2));
  }
}

TEST_F(Failures, OneRanksBadArgumentIsAnErrorOnAll) {
  const auto pick = [&]<class T>(const T& good, const std::type_identity_t<T>& bad) {
    return rank == last ? bad : good;
  };
  double* const from = x.data();
  double* const to = y.data();
  std::complex<double> z;
  int whole = 0;
  for (const auto& [cause, call] : std::initializer_list<std::pair<const char*, Action>>{
           {"is negative", [&] { mpi::allreduce(world, queue, from, to, pick(8, -1)); }},
           {"overflows",
            [&] { mpi::broadcast(world, queue, from, pick(Index{8}, Index{1} << 61), 0); }},
           {"overflows",
            [&] { mpi::allgather(world, queue, from, to, pick(Index{1}, (Index{1} << 59) + 1)); }},
           {"destination is null",
            [&] { mpi::allreduce(world, queue, from, pick(to, nullptr), 8); }},
           {"overlaps", [&] { mpi::allreduce(world, queue, from, pick(to, from + 1), 7); }},
           {"overlaps", [&] { mpi::allgather(world, queue, pick(from, to + 1), to, 8); }},
           {"the root is 9", [&] { mpi::scatter(world, queue, to, from, 1, pick(0, 9)); }},
           {"5 counts",
            [&] { mpi::gather(world, queue, from, to, std::vector(pick(size, 5), 1), 0); }},
           {"complex",
            [&] {
              mpi::allreduce(world, queue, &z, &z, 1,
                             pick(mpi::Reduction::sum, mpi::Reduction::max));
            }},
           {"integers",
            [&] {
              mpi::allreduce(world, queue, &whole, &whole, 1, mpi::Reduction::sum,
                             pick(std::optional<Precision>{}, Precision::fp16));
            }},
           {"SHOAL_MPI_CHUNK", [&] {
              const Setting chunk{"SHOAL_MPI_CHUNK", pick(std::string{"64"}, "4M")};
              mpi::broadcast(world, queue, from, 1, 0);
            }}}) {
    EXPECT_TRUE(blames_last<InvalidArgument>(call, cause));
  }
  EXPECT_EQ(y, Doubles(32, 2));
  EXPECT_TRUE(refused([&] { mpi::check(MPI_COMM_NULL, queue); }, {"MPI_COMM_NULL"}));
  EXPECT_TRUE(refused([&] { mpi::send(world, queue, from, 1, size); }, {"destination", "ranks"}));
  EXPECT_TRUE(refused([&] { mpi::send(world, queue, from, 1, 0, MPI_ANY_TAG); }, {"tag"}));
}

TEST_F(Failures, RanksThatDisagreeAreToldHow) {
  if (size == 1) {
    GTEST_SKIP() << "it takes two";
  }
  EXPECT_TRUE(blames_last<InvalidArgument>(
      [&] { mpi::allreduce(world, queue, x.data(), y.data(), rank == last ? 7 : 8); },
      "allreduce of 7 elements of 8 bytes, the sum of double as double, but rank 0 called "
      "allreduce of 8"));
  EXPECT_TRUE(blames_last<InvalidArgument>(
      [&] {
        rank == last ? mpi::check(world, queue) : mpi::broadcast(world, queue, x.data(), 8, 0);
      },
      "it called check, but rank 0 called broadcast"));
}

TEST_F(Failures, AnExceptionInABodyReachesRanksThatAreInACollective) {
  EXPECT_TRUE(blames_last<OutOfMemory>(
      [&] {
        mpi::check(world, queue, [&] {
          const Buffer<char> room{queue, rank == last ? Index{1} << 61 : 1};
          mpi::allreduce(world, queue, x.data(), y.data(), 8);
          ADD_FAILURE() << "it went on";
        });
      },
      "bytes"));
}

TEST_F(Failures, RanksMayCatchOneAndBodiesMayNest) {
  EXPECT_TRUE(blames_last<DeviceError>(
      [&] {
        mpi::check(world, queue, [&] {
          fail_on_last();
          try {
            mpi::allreduce(world, queue, x.data(), y.data(), 8);
          } catch (const mpi::RankFailure& failure) {
            if (failure.rank() == rank) {
              throw;
            }
          }
        });
      },
      "planted"));
  EXPECT_TRUE(blames_last(
      [&] {
        mpi::check(world, queue, [&] {
          if (rank == last) {
            throw std::runtime_error("early");
          }
          mpi::check(world, queue, [&] { mpi::check(world, queue); });
        });
      },
      "early"));
}

TEST_F(Failures, OneInASmallerCommunicatorStillReachesAll) {
  EXPECT_TRUE(blames_last<DeviceError>(
      [&] {
        mpi::check(world, queue, [&] {
          fail_on_last();
          mpi::check(size == 1 ? world : MPI_COMM_SELF, queue);
        });
      },
      "planted"));
}

// The copy of the third chunk runs past its buffer, which only sim can tell.
TEST_F(Failures, OneHalfwayThroughLeavesNobodyWaiting) {
  if (queue.device().id().type != DeviceType::sim) {
    GTEST_SKIP() << "it needs sim";
  }
  const Setting chunk{"SHOAL_MPI_CHUNK", "64"};
  double* const short_on_last = pending(MemoryKind::device, Doubles(rank == last ? 20 : 32));
  EXPECT_TRUE(blames_last<Hazard>(
      [&] { mpi::allreduce(world, queue, short_on_last, y.data(), 32); }, "copy inside Shoal, on"));
  const auto ring = [&] {
    mpi::send_receive(world, queue, short_on_last, 32, (rank + 1) % size, y.data(), 32,
                      (rank + last) % size);
  };
  EXPECT_EQ(bool{blames_last<Hazard>(ring, "sim: ")}, rank == last || rank == 0);
}

TEST_F(Failures, NeitherEndOfAMessageIsLeftWaiting) {
  const auto ring = [&](Index capacity) {
    return [&, capacity] {
      mpi::send_receive(world, queue, x.data(), 8, (rank + 1) % size, y.data(), capacity,
                        (rank + last) % size);
    };
  };
  fail_on_last();
  EXPECT_EQ(bool{blames_last<DeviceError>(ring(8), "planted")}, rank == last || rank == 0);
  y.assign(32, 2);
  EXPECT_EQ(bool{blames_last<InvalidArgument>(ring(rank == last ? 7 : 8), "room for 7")},
            rank == last);
  EXPECT_EQ(y.front(), rank == last ? 2 : 1);
}

}  // namespace
}  // namespace shoal::test
