// What sim allocates: little for absurd sizes, a linear amount for many lanes, and nothing that a
// release depends on.

#include "sim/fixture.hpp"

#include <cstdlib>
#include <new>
#include <utility>

namespace {

// Only this thread's allocations are counted and refused.
constinit thread_local std::size_t bytes_asked = 0;
constinit thread_local std::size_t bytes_allowed = SIZE_MAX;
constinit thread_local std::size_t just_refused = SIZE_MAX;  // the library may ask a second time

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t bytes) {
  bytes_asked += bytes;
  if (std::exchange(just_refused, SIZE_MAX) == bytes) {
    throw std::bad_alloc();
  }
  if (bytes_asked > bytes_allowed) {
    bytes_allowed = SIZE_MAX;
    just_refused = bytes;
    throw std::bad_alloc();
  }
  void* memory = std::malloc(bytes > 0 ? bytes : 1);
  return memory != nullptr ? memory : throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace shoal::test {
namespace {

/// Runs the action, refuses the allocation that takes it past `bytes`, and returns what it asked
/// for.
std::size_t within(std::size_t bytes, const Action& action) {
  struct Limit {
    ~Limit() { bytes_allowed = just_refused = SIZE_MAX; }
  } const limit;
  bytes_asked = 0;
  bytes_allowed = bytes;
  action();
  return bytes_asked;
}

using AbsurdSizes = Sim;

// The absurd views start above the other operands, so that no overlap is refused first.
TEST_F(AbsurdSizes, AreOutOfBoundsInConstantMemory) {
  constexpr Index huge = INT32_MAX;
  constexpr Index order = Index{1} << 28;
  const auto wide = at(500, 10, huge, 20);
  const auto large = at(500, order, order, order + 1);
  const auto many = strided(at(500, 2, 2, 4), 8, Index{1} << 40);
  const auto nested = strided(strided(at(500, 2, 2), 4, 2), 100, huge);
  const auto same = [](const double* value, Index rows, Index cols) {
    return Matrix<const double>{value, rows, cols, 0, 0};
  };
  double* const low = x.data();
  const std::span info{reinterpret_cast<std::int32_t*>(low), 1};
  Doubles host(100);
  Queue cpu{Device::host()};
  const OperationPart nothing = on_host([](HostContext&) {});
  const std::vector<Action> calls{
      [&] { scal(first, 2, wide); },
      [&] { scal(first, 2, column(low, huge, 2)); },
      [&] { scal(first, 2, column(low, huge, -2)); },
      [&] { scal(first, 2, many); },
      [&] { scal(first, 2, nested); },
      [&] { first.run("op", nothing, reads(nested)); },
      [&] { scal(first, indirect(low), many); },
      [&] { nrm2(first, wide, x.span().first(1)); },
      [&] { gemm(first, 1, wide, same(low, huge, 1), 0, at(10, 10, 1)); },
      [&] { gemm(first, 1, same(low, 10, 1), same(low, 1, huge), 0, wide); },
      [&] { gemm(first, 1, at(0, 2, 2), at(0, 2, 2), 0, many); },
      [&] { syrk(first, Uplo::lower, 1, same(low, order, 1), 0, large); },
      [&] {
        trsm(first, Side::left, Uplo::upper, Diag::unit, 1, large,
             Matrix<double>{low + 400, order, 1, -1, 0});
      },
      [&] {
        symm(first, Side::left, Uplo::lower, 1, same(low, order, order), same(low, order, 1), 0,
             at(500, order, 1));
      },
      [&] { potrf(first, Uplo::lower, large, info); },
      [&] { copy(first, same(low, 10, huge), wide); },
      [&] { copy(cpu, same(low, 10, huge), wide); },
      [&] { copy(first, same(host.data(), 10, huge), col_major(&host[1], 10, huge, 1 << 20)); },
      [&] { copy(first, at(0, 2, 2), col_major(host.data(), 2, 2, Index{1} << 55)); },
      [&] { first.fill(low, INT64_MAX / 8, 1.0); },
      [&] { first.run("op", nothing, reads(at(0, 1, 1)), writes(wide)); },
      [&] { first.run("op", nothing, reads(many)); }};
  for (const Action& call : calls) {
    EXPECT_TRUE(caught([&] { within(64 << 10, call); }, {"out of bounds"})) << &call - calls.data();
  }
}

using Growth = Sim;

TEST_F(Growth, OfANestedBatchIsNoneOnTheCpu) {
  constexpr Index side = 300;
  Queue cpu{Device::host(), Mode::immediate};
  Doubles values(3 * (side + 1) * side, 2);
  std::vector<std::int32_t> info(side * side);
  const auto nested = [&](Index which) {
    return strided(strided(col_major(&values[which * (side + 1) * side], 1, 1), 1, side), side + 1,
                   side);
  };
  const auto calls = [&] {
    gemm(cpu, 1, nested(0), nested(1), 0, nested(2));
    potrf(cpu, Uplo::lower, nested(2), info);
    axpy(cpu, 3, nested(2), nested(0));
  };
  gemm(cpu, 1, nested(0), nested(1), 0, nested(2));  // the process makes its table of kernels once
  EXPECT_LT(within(SIZE_MAX, calls), 8 * side * side / 10);
  EXPECT_EQ(std::ranges::count(values, 8), side * side);
}

TEST_F(Growth, IsAboutLinearInLanesAndQueues) {
  const std::vector<std::function<void(Index)>> programs{
      [&](Index lanes) {
        Queue queue{device};
        for (int round = 0; round < 3; ++round) {
          queue.fork(lanes);
          for (Index i = 0; i < lanes; ++i) {
            queue.copy(x.data(), x.data() + 1 + i, 1);
            queue.revolve();
          }
          queue.join();
        }
      },
      [&](Index count) {
        std::vector<Queue> chain;
        for (Event last; std::ssize(chain) < count; last = chain.back().record()) {
          chain.emplace_back(device).wait(last);
          chain.back().fill(x.data(), 1, 1.0);
        }
        chain.back().sync();
      }};
  for (const auto& program : programs) {
    const std::size_t few = within(SIZE_MAX, [&] { program(100); });
    EXPECT_LT(within(SIZE_MAX, [&] { program(1000); }), 14 * few);
  }
}

using NoMemory = Sim;

TEST_F(NoMemory, InACallLeavesNothingThatALaterCallCouldRaceWith) {
  Doubles host(4, 1);
  Buffer<double> y = filled(first, 4, 1, MemoryKind::pinned);
  int failures = 0;
  for (std::size_t bytes = 0; bytes < 6000; bytes += 16) {
    for (double* to : {x.data() + 4, y.data(), host.data()}) {
      first.sync();
      try {
        within(bytes, [&] { first.copy(x.data(), to, 4); });
      } catch (const std::bad_alloc&) {
        ++failures;
        EXPECT_TRUE(passes([&] { second.copy(to, x.data(), 4), scale(second, 1, x.data(), 8); }));
      }
      std::ignore = throws<std::bad_alloc>([&] { first.sync(); });
    }
  }
  EXPECT_GT(failures, 100);
  EXPECT_EQ(host, Doubles(4, 1));
}

TEST_F(NoMemory, StopsNoRelease) {
  for (std::size_t bytes = 0; bytes < 1500; bytes += 16) {
    Queue owner{device};
    Buffer<double> y = filled(owner, 4, 1);
    y = filled(owner, 4, 1);  // the pool now has room for a block of this size
    double* const stale = y.data();
    second.wait(owner.record());
    second.copy(stale, x.data(), 4);
    within(bytes, [&] { y = {}; });
    EXPECT_TRUE(throws<Hazard>([&] { owner.fill(stale, 1, 0.0); }, {"use after release"}));
    std::ignore = throws<Hazard>([&] { second.sync(); });
    std::ignore = throws<Hazard>([&] { owner.sync(); });
    owner.pool().trim();
  }
}

}  // namespace
}  // namespace shoal::test
