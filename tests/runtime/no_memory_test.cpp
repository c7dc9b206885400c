// The host runs out of memory: at each allocation of a program in turn, and under a real cap.

#include "runtime/harness.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <new>
#include <optional>

namespace {

constexpr long endless = std::numeric_limits<long>::max() / 2;

// Calls of operator new on all threads are numbered, and those in [first, last] fail.
std::atomic<long> calls_made{0};
std::atomic<long> first_to_fail{endless};
std::atomic<long> last_to_fail{endless};
std::atomic<long> live_allocations{0};

void* counted_new(std::size_t bytes, std::size_t alignment) {
  const long number = calls_made++;
  void* memory = nullptr;
  if ((number >= first_to_fail && number <= last_to_fail) ||
      posix_memalign(&memory, std::max(alignment, sizeof(void*)), bytes) != 0) {
    throw std::bad_alloc();
  }
  ++live_allocations;
  return memory;
}

void counted_delete(void* memory) noexcept {
  live_allocations -= memory != nullptr ? 1 : 0;
  std::free(memory);
}

}  // namespace

void* operator new(std::size_t bytes) { return counted_new(bytes, alignof(std::max_align_t)); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return counted_new(bytes, static_cast<std::size_t>(alignment));
}
void operator delete(void* memory) noexcept { counted_delete(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { counted_delete(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
  counted_delete(memory);
}
void operator delete(void* memory, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  counted_delete(memory);
}

namespace shoal::test {
namespace {

constexpr Index mib = Index{1} << 20;
constexpr Index side = 4;
constexpr Index size = side * side;

// Failures that a destructor meets on the way out are logged. No leak or hazard may be.
constexpr const char* only_unseen_failures =
    "^(shoal: queued work failed[^\n]*(alloc|memory)[^\n]*\n)*$";

// The library asks twice before it gives up, so two failures in a row are one to it.
constexpr std::array<long, 3> run_lengths{1, 2, endless};

enum class Ending : std::uint8_t { untouched, right, threw, wrong };

/// Runs `program` while `count` allocations fail, from number `first` on.
Ending with_failures(long first, long count, bool (*program)()) {
  const long start = calls_made;
  last_to_fail = start + first + count - 1;
  first_to_fail = start + first;
  Ending ending = Ending::threw;
  try {
    ending = program() ? Ending::right : Ending::wrong;
  } catch (const std::bad_alloc&) {  // allowed
  } catch (const OutOfMemory&) {     // allowed
  } catch (...) {
    ending = Ending::wrong;
  }
  first_to_fail = endless;
  return ending == Ending::right && calls_made <= start + first ? Ending::untouched : ending;
}

/// Uses a little of everything, and returns whether the result is right.
template <bool Observed>
bool several_queues() {
  std::array<double, size> result{};
  std::array<double, size> on_peer{};
  std::atomic<int> functions{0};
  const Device device = Device::best();
  std::optional<Observation> observation;
  if (Observed) {
    observation.emplace(std::make_shared<Observer>());
  }
  Queue producer{device};
  Buffer<double> a{producer, size};
  Buffer<double> c{producer, 2 * size, MemoryKind::unified};
  // These go first, and so have finished with the producer's buffers when those are released.
  Queue consumer{device, device.allocator()};
  Queue peer{Device::open("reference")};

  producer.fill(a.data(), size, 1);
  const auto A = col_major(a.data(), side, side);
  const Plan plan = producer.plan([&] {
    producer.fork(2);
    for (Index lane = 0; lane < 2; ++lane) {
      const std::vector items{col_major(c.data() + lane * size, side, side)};
      gemm(producer, 1, A, A, 0, items);
      producer.revolve();
    }
    producer.join();
  });
  producer.run(plan);
  producer.fork(3);
  for (Index lane = 0; lane < 3; ++lane) {
    Buffer<double> temporary{producer, size, lane == 0 ? MemoryKind::pinned : MemoryKind::device};
    producer.fill(temporary.data(), size, 2);
    producer.fill(producer.workspace<double>(size).data(), size, 3);
    if (lane == 1) {
      producer.call([&] { ++functions; });
    }
    producer.revolve();
  }
  producer.join();
  consumer.deallocate(producer.allocate(100));

  const Event computed = producer.record();
  consumer.wait(computed);
  Buffer<double> sum{consumer, size, MemoryKind::pinned};
  consumer.copy(c.data(), sum.data(), size);
  axpy(consumer, 1, column(c.data() + size, size), column(sum.data(), size));
  consumer.run("count", on_host([&](HostContext&) { ++functions; }));
  consumer.copy(sum.data(), result.data(), size);
  peer.wait(computed);
  peer.copy(a.data(), on_peer.data(), size);
  peer.call([&, owned = Buffer<char>{peer, 10}] { ++functions; });

  peer.record().sync();
  device.sync();
  peer.sync();
  consumer.sync();
  producer.sync();
  return functions == 3 && std::ranges::count(result, 2.0 * side) == size &&
         std::ranges::count(on_peer, 1.0) == size;
}

bool one_queue() {
  double result = 0;
  Queue queue;
  Buffer<double> x{queue, 1};
  queue.fill(x.data(), 1, 7);
  queue.call([] {});
  queue.copy(x.data(), &result, 1);
  queue.sync();
  return result == 7;
}

/// The bytes that the pools keep after a trim.
Index kept_by_pools() {
  Index bytes = 0;
  for (const Device& device : {Device::best(), Device::open("reference")}) {
    for (const MemoryKind kind : all_kinds) {
      device.pool(kind).trim();
      bytes += device.pool(kind).stats().reserved;
    }
  }
  return bytes;
}

void expect_exception_or_right_result(bool (*program)()) {
  in_fresh_process(
      [program] {
        setenv("SHOAL_NUM_THREADS", "2", 1);
        ASSERT_TRUE(program());
        // sim remembers released memory for its reports.
        const bool counts = shares_host_memory(Device::best());
        int exceptions = 0;
        for (const long count : {run_lengths[1], endless}) {
          Ending ending = Ending::threw;
          for (long first = 0; ending != Ending::untouched; ++first) {
            // What is made on first use, such as a thread, is not made a second time.
            long growth = 1;
            for (int attempt = 0; growth > 0 && attempt < 3; ++attempt) {
              const long before = live_allocations;
              ending = with_failures(first, count, program);
              ASSERT_NE(ending, Ending::wrong) << count << " from " << first;
              ASSERT_EQ(kept_by_pools(), 0) << count << " from " << first;
              growth = counts ? live_allocations - before : 0;
            }
            ASSERT_LE(growth, 0) << count << " from " << first;
            exceptions += ending == Ending::threw ? 1 : 0;
          }
        }
        EXPECT_GT(exceptions, 100);
      },
      only_unseen_failures);
}

TEST(FailedAllocations, EachGiveAnExceptionOrTheRightResultAndNoLeak) {
  expect_exception_or_right_result(several_queues<true>);
}

// Plans take another way when nobody listens.
TEST(FailedAllocations, DoSoWithoutAnObserverToo) {
  expect_exception_or_right_result(several_queues<false>);
}

TEST(FailedAllocations, InTheFirstUseLeaveShoalWorking) {
  in_fresh_process(
      [] {
        for (const long count : run_lengths) {
          Ending ending = Ending::threw;
          for (long first = 0; ending != Ending::untouched; ++first) {
            const pid_t child = fork();
            if (child == 0) {
              set_deadline();
              ending = with_failures(first, count, one_queue);
              std::_Exit(static_cast<int>(one_queue() ? ending : Ending::wrong));
            }
            int status = -1;
            ASSERT_EQ(waitpid(child, &status, 0), child);
            ASSERT_TRUE(WIFEXITED(status)) << count << " from " << first;
            ending = static_cast<Ending>(WEXITSTATUS(status));
            ASSERT_NE(ending, Ending::wrong) << count << " from " << first;
          }
        }
      },
      only_unseen_failures);
}

TEST(FailedAllocations, LeaveAQueueWorkingThatWasRunningAPlan) {
  in_fresh_process(
      [] {
        static Queue queue;
        static const Plan plan = queue.plan([] {
          queue.fork(3);
          for (int lane = 0; lane < 3; ++lane) {
            queue.call([] {});
            queue.revolve();
          }
          queue.join();
        });
        Ending ending = Ending::threw;
        for (long first = 0; ending != Ending::untouched; ++first) {
          ending = with_failures(first, endless, [] {
            const Action sync = [] { queue.sync(); };
            try {
              queue.run(plan);
            } catch (...) {
              sync();
              throw;
            }
            sync();
            return true;
          });
          ASSERT_NE(ending, Ending::wrong) << first;
          ASSERT_NO_THROW(queue.fork(2)) << first;
          queue.join();
          ASSERT_TRUE(multiplies(queue)) << first;
        }
      },
      only_unseen_failures);
}

/// Lets the address space grow by no more than `room` from now on.
void cap_address_space(Index room) {
  Index pages = 0;
  std::ifstream{"/proc/self/statm"} >> pages;
  const auto cap = static_cast<rlim_t>(pages * sysconf(_SC_PAGESIZE) + room);
  const rlimit limit{cap, cap};
  ASSERT_EQ(setrlimit(RLIMIT_AS, &limit), 0);
}

/// Takes host memory in pieces of `bytes` until there is no more, and releases it all.
void fill_the_cache(Queue& queue, Index bytes, MemoryKind kind = MemoryKind::device) {
  std::vector<Buffer<char>> buffers;
  buffers.reserve(64 * mib / bytes);
  cap_address_space(48 * mib);
  try {
    while (buffers.size() < buffers.capacity()) {
      buffers.emplace_back(queue, bytes, kind);
    }
    ADD_FAILURE() << "the cap was never reached";
  } catch (const OutOfMemory&) {  // as intended
  }
}

class UnderACap : public testing::Test {
  void SetUp() override {
    const char* device = std::getenv("SHOAL_DEVICE");
    if (device != nullptr && std::string_view(device) != "cpu") {
      GTEST_SKIP() << "these open the devices that they need";
    }
  }
};

TEST_F(UnderACap, SmallBuffersAreReleasedOnceMemoryHasRunOut) {
  in_fresh_process([] {
    Queue queue{Device::host()};
    queue.fork(2);
    queue.revolve();
    fill_the_cache(queue, 4096);
    EXPECT_EQ(queue.pool().stats().in_use, 0);
  });
}

TEST_F(UnderACap, TheCacheGivesWayToTheKernelsScratch) {
  for (const Index bytes : {Index{4096}, 2 * mib}) {
    in_fresh_process([&] {
      Queue queue{Device::host(), Mode::immediate};
      Queue hoarder{Device::open("reference"), Device::host().allocator()};
      constexpr Index n = 200;
      const Buffer<double> ones = filled(queue, n * n, 1);
      Buffer<double> c{queue, n * n};
      fill_the_cache(hoarder, bytes, MemoryKind::pinned);
      const auto A = col_major(ones.data(), n, n);
      gemm(queue, 1, A, A, 0, col_major(c.data(), n, n));
      EXPECT_EQ(std::ranges::count(c.span(), double{n}), n * n);
    });
  }
}

TEST_F(UnderACap, TheCacheGivesWayToDescriptorsThreadsAndOtherDevices) {
  constexpr Index items = 400'000;
  const auto descriptors = [](Queue& queue, const std::vector<Matrix<double>>& list) {
    scal(queue, 2, list);
  };
  const auto thread = [](Queue& queue, const std::vector<Matrix<double>>& /*list*/) {
    Queue waiting{queue.device()};
    waiting.call([] {});
    waiting.sync();
  };
  const auto buffer = [](Queue& /*queue*/, const std::vector<Matrix<double>>& /*list*/) {
    Queue elsewhere{Device::open("reference")};
    const Buffer<char> x{elsewhere, 32 * mib};
  };
  for (const auto use : {+descriptors, +thread, +buffer}) {
    in_fresh_process([&] {
      Queue queue{Device::host(), Mode::immediate};
      Doubles x(2 * items);
      std::vector<Matrix<double>> list(items);
      for (Index i = 0; i < items; ++i) {
        list[i] = column(&x[2 * i], 1 + i % 2);
      }
      fill_the_cache(queue, 2 * mib);
      const Index cached = queue.pool().stats().reserved;
      EXPECT_NO_THROW(use(queue, list));
      EXPECT_LT(queue.pool().stats().reserved, cached);
    });
  }
}

}  // namespace
}  // namespace shoal::test
