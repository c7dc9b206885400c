// Many threads and many queues at once. These tests are at their best under ThreadSanitizer.

#include "runtime/harness.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <complex>
#include <mutex>
#include <random>

namespace shoal::test {
namespace {

/// Runs all nine routines on n x n ones, in a chain whose result is known.
template <class T>
void expect_every_routine_right(Queue& queue) {
  constexpr Index n = 10;
  constexpr Index count = 3;
  Buffer<T> ones{queue, n * n};
  Buffer<T> out{queue, count * n * n};
  queue.fill(ones.data(), ones.size(), 1);
  const auto a = col_major(ones.data(), n, n);
  const auto c = strided(col_major(out.data(), n, n), n * n, count);
  gemm(queue, 1, a, a, 0, c);
  symm(queue, Side::left, Uplo::lower, 1, a, a, 1, c);
  hemm(queue, Side::right, Uplo::upper, 1, a, a, 1, c);
  syrk(queue, Uplo::lower, 1, a, 1, c);
  herk(queue, Uplo::lower, -1, a, 1, c);
  syr2k(queue, Uplo::upper, 1, a, a, 1, c);
  her2k(queue, Uplo::upper, -1, a, a, 1, c);
  trmm(queue, Side::left, Uplo::lower, Diag::non_unit, 2, a, c);
  trsm(queue, Side::left, Uplo::lower, Diag::non_unit, 1, a, c);
  EXPECT_TRUE(download(queue, out) == std::vector<T>(count * n * n, T{6 * n}));
}

TEST(ManyThreads, EachMultiplyOnTheirOwnQueue) {
  // More than any table of 64, 128 or 256 threads has room for, all alive at once.
  constexpr int threads = 300;
  std::atomic<int> done = 0;
  const Gate all_done;
  on_threads(threads, [&](int) {
    Queue queue;
    EXPECT_TRUE(multiplies(queue));
    if (++done == threads) {
      all_done.open();
    }
    EXPECT_TRUE(all_done.wait());
  });
}

TEST(ManyThreads, RunEveryRoutineInEitherModeFromTheFirstCallOn) {
  in_fresh_process([] {
    on_threads(16, [](int i) {
      Queue queue{Device::best(), i % 4 < 2 ? Mode::asynchronous : Mode::immediate};
      i % 2 == 0 ? expect_every_routine_right<float>(queue)
                 : expect_every_routine_right<std::complex<double>>(queue);
    });
  });
}

TEST(ManyThreads, ShareTheComputeThreadsForLargeWork) {
  on_threads(6, [](int i) {
    Queue queue{Device::best(), i < 4 ? Mode::asynchronous : Mode::immediate};
    EXPECT_TRUE(i % 2 == 0 ? multiplies(queue, 150) : multiplies_in_parallel(queue));
  });
}

TEST(ManyThreads, TakeTurnsAtOneQueue) {
  Queue queue;
  std::mutex turn;
  Buffer<double> x = filled(queue, 1, 1);
  on_threads(5, [&](int) {
    for (int i = 0; i < 101; ++i) {
      const std::lock_guard lock{turn};
      scale(queue, -1, x.data(), 1);
      if (i % 10 == 0) {
        queue.sync();
      }
    }
  });
  EXPECT_EQ(download(queue, x), Doubles{-1});
}

TEST(ManyThreads, SyncTheDeviceAndTrimItsPoolsWhileQueuesComeAndGo) {
  const Device device = Device::best();
  const Index before = device.pool().stats().in_use;
  on_threads(8, [&](int thread) {
    for (int round = 0; round < 60; ++round) {
      const MemoryKind kind = all_kinds[round % all_kinds.size()];
      if (thread < 2) {
        device.sync();
        device.pool(kind).trim();
        const PoolStats stats = device.pool(kind).stats();
        EXPECT_LE(stats.in_use, stats.reserved);
      } else {
        Queue queue{device};
        queue.fork(1 + round % 3);
        queue.revolve();
        const Buffer<double> x = filled(queue, 50, thread, kind);
        queue.call([] {});
        EXPECT_EQ(download(queue, x), Doubles(50, thread));
      }
    }
  });
  EXPECT_EQ(device.pool().stats().in_use, before);
}

TEST(ManyThreads, DestroyBuffersWhileTheirQueueWorksForksAndDies) {
  for (int round = 0; round < 20; ++round) {
    auto queue = std::make_unique<Queue>();
    std::vector<Buffer<double>> buffers(50);
    for (Buffer<double>& buffer : buffers) {
      buffer = filled(*queue, 100, -1);
    }
    on_threads(2, [&](int thread) {
      if (thread == 0) {
        buffers.clear();
        return;
      }
      for (int i = 0; i < round % 4; ++i) {
        queue->fork(2 + i);
        queue->revolve();
        EXPECT_TRUE(multiplies(*queue));
        queue->join();
      }
      queue.reset();
    });
  }
}

/// A random program on several queues and lanes, ordered by events alone, beside a model of it
/// that runs in program order.
class RandomProgram {
 public:
  explicit RandomProgram(unsigned seed) : random_(seed) {
    for (Cell& cell : cells_) {
      cell.memory = filled(queues_[0], length, 0, MemoryKind::pinned);
    }
    queues_[0].sync();
  }

  void step() {
    Queue& queue = queues_[pick(queues_.size())];
    const Event& event = cells_[pick(cells_.size())].last_use;
    queue.revolve();
    switch (pick(24)) {
      case 0: queue.sync(); break;
      case 1: event.sync(); break;
      case 2: static_cast<void>(event.ready()); break;
      case 3: queue.join(); break;
      case 4:
      case 5:
        queue.join();
        queue.fork(1 + pick(4));
        break;
      default: move_data(queue);
    }
  }

  void expect_the_models_result() {
    Device::best().sync();
    for (const Cell& cell : cells_) {
      EXPECT_EQ(std::count(cell.memory.data(), cell.memory.data() + length, cell.model), length);
    }
  }

 private:
  static constexpr Index length = 64;
  static constexpr double prime = 1'000'003;

  struct Cell {
    Buffer<double> memory;
    double model = 0;
    Event last_use;
  };

  std::size_t pick(std::size_t count) { return random_() % count; }

  /// to += from + constant, by a random route. The host takes the sum modulo a prime, which keeps
  /// it exact and forgets nothing, so one misordered step shows at the end.
  void move_data(Queue& queue) {
    const std::size_t first = pick(cells_.size());
    Cell& from = cells_[first];
    Cell& to = cells_[(first + 1 + pick(cells_.size() - 1)) % cells_.size()];
    const auto constant = static_cast<double>(pick(100));
    const bool on_host = pick(4) == 0 || from.model + to.model > 1e12;
    const bool in_workspace = pick(2) == 0;
    const MemoryKind kind = all_kinds[pick(all_kinds.size())];
    const auto calls = [&] {
      double* const out = to.memory.data();
      if (on_host) {
        queue.call([in = from.memory.data(), out, constant] {
          std::transform(in, in + length, out, out,
                         [=](double x, double y) { return std::fmod(x + y + constant, prime); });
        });
        return;
      }
      Buffer<double> temporary{queue, 2 * length, kind};
      double* const terms =
          in_workspace ? queue.workspace<double>(2 * length + pick(999)).data() : temporary.data();
      queue.copy(from.memory.data(), terms, length);
      queue.fill(terms + length, length, constant);
      const Buffer<double> ones = filled(queue, 2, 1);
      gemm(queue, 1, col_major(terms, length, 2), column(ones.data(), 2), 1, column(out, length));
    };
    queue.wait(from.last_use);
    queue.wait(to.last_use);
    pick(4) == 0 ? queue.run(queue.plan(calls)) : calls();
    from.last_use = to.last_use = queue.record();
    const double sum = to.model + from.model + constant;
    to.model = on_host ? std::fmod(sum, prime) : sum;
  }

  std::mt19937 random_;
  std::array<Cell, 6> cells_;
  std::array<Queue, 3> queues_;
};

TEST(RandomPrograms, AgreeWithTheirSequentialModel) {
  on_threads(3, [](int thread) {
    for (unsigned seed = thread; seed < 12; seed += 3) {
      SCOPED_TRACE(seed);
      RandomProgram program{seed};
      for (int step = 0; step < 600; ++step) {
        program.step();
      }
      program.expect_the_models_result();
    }
  });
}

}  // namespace
}  // namespace shoal::test
