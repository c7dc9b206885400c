// What the runtime costs around the work.

#include <shoal/shoal.hpp>

#include <benchmark/benchmark.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <deque>
#include <future>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "figures.hpp"
#include "peers/fortran.hpp"
#include "peers/shared_library.hpp"
#include "products.hpp"

namespace shoal::bench {
namespace {

void allocate_buffer(benchmark::State& state) {
  Queue queue{Device::host()};
  for ([[maybe_unused]] auto _ : state) {
    const Buffer<double> buffer{queue, 129};
    benchmark::DoNotOptimize(buffer.data());
  }
}
BENCHMARK(allocate_buffer);

void allocate_raw(benchmark::State& state) {
  Queue queue{Device::host()};
  for ([[maybe_unused]] auto _ : state) {
    queue.deallocate(queue.allocate(1032));
  }
}
BENCHMARK(allocate_raw);

// What a submit depends on most: how far apart the two cores are.
void cache_line_handoff(benchmark::State& state) {
  alignas(64) std::atomic<bool> ball{false};
  const std::jthread partner{[&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      if (ball.load()) {
        ball.store(false);
      }
    }
  }};
  for ([[maybe_unused]] auto _ : state) {
    for (ball.store(true); ball.load();) {
    }
  }
  count_units(state, 2);
}
BENCHMARK(cache_line_handoff)->UseRealTime();

// 200 calls, which the queue never holds back, while the device works on them.
void submit(benchmark::State& state) {
  constexpr int calls = 200;
  Queue queue{Device::host()};
  Products products{queue, 4, 1};
  for ([[maybe_unused]] auto _ : state) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; ++i) {
      products.one(queue);
    }
    state.SetIterationTime(seconds_since(start));
    queue.sync();
  }
  count_units(state, calls);
}
BENCHMARK(submit)->UseManualTime();

void submit_and_sync(benchmark::State& state) {
  Queue queue{Device::host()};
  Products products{queue, 4, 1};
  for ([[maybe_unused]] auto _ : state) {
    products.one(queue);
    queue.sync();
  }
  products.verify(queue);
}
BENCHMARK(submit_and_sync)->UseRealTime();

// A custom operation and a batch of products in turn, on data that stays in the L2 cache.
void custom_and_gemm(benchmark::State& state, Mode mode) {
  constexpr int pairs = 100;
  Queue queue{Device::host(), mode};
  Products products{queue, 8, 256};
  const Operation refill{"refill", on_host([a = products.a.span()](HostContext& context) {
                           context.parallel_for(std::ssize(a), [&](Index begin, Index end) {
                             std::fill(a.data() + begin, a.data() + end, 0.5);
                           });
                         })};
  for ([[maybe_unused]] auto _ : state) {
    for (int i = 0; i < pairs; ++i) {
      queue.run(refill);
      products.all(queue);
    }
    queue.sync();
  }
  products.verify(queue);
  count_units(state, pairs);
}
BENCHMARK_CAPTURE(custom_and_gemm, queued, Mode::asynchronous)->UseRealTime();
BENCHMARK_CAPTURE(custom_and_gemm, immediate, Mode::immediate)->UseRealTime();

void immediate_gemm(benchmark::State& state) {
  Queue queue{Device::host(), Mode::immediate};
  Products products{queue, 4, 1};
  for ([[maybe_unused]] auto _ : state) {
    products.one(queue);
  }
  products.verify(queue);
}
BENCHMARK(immediate_gemm);

void openblas_gemm(benchmark::State& state) {
  static const SharedLibrary library{openblas_path};
  auto* const dgemm = library.get<fortran::Gemm>("dgemm_");
  Queue queue{Device::host(), Mode::immediate};
  Products products{queue, 4, 1};
  const int n = 4;
  const double one = 1;
  const double zero = 0;
  for ([[maybe_unused]] auto _ : state) {
    dgemm("N", "N", &n, &n, &n, &one, products.a.data(), &n, products.b.data(), &n, &zero,
          products.c.data(), &n);
  }
  products.verify(queue);
  state.SetLabel(std::string{library.get<char*()>("openblas_get_config")()});
}
BENCHMARK(openblas_gemm);

// Both sizes are far past the caches, so that they differ in nothing but their length.
void strided_item(benchmark::State& state) {
  Queue queue{Device::host()};
  Products products{queue, 4, state.range()};
  for ([[maybe_unused]] auto _ : state) {
    products.all(queue);
    queue.sync();
  }
  products.verify(queue);
  count_units(state, state.range());
}
BENCHMARK(strided_item)->Arg(500'000)->Arg(5'000'000)->UseRealTime();

// The call checks, sorts and copies a descriptor for each item.
void listed_item(benchmark::State& state) {
  Queue queue{Device::host()};
  Products products{queue, 4, 1};
  Buffer<double> c{queue, 4 * state.range()};
  std::vector<Matrix<double>> inputs;
  std::vector<Matrix<double>> outputs;
  for (Index i = 0; i < state.range(); ++i) {
    const Index n = 1 + i % 2;
    inputs.push_back(col_major(products.a.data(), n, n));
    outputs.push_back(col_major(c.data() + 4 * i, n, n));
  }
  for ([[maybe_unused]] auto _ : state) {
    gemm(queue, 1, inputs, inputs, 0, outputs);
    queue.sync();
  }
  count_units(state, state.range());
}
BENCHMARK(listed_item)->Arg(500'000)->Arg(5'000'000)->UseRealTime();

// None of the buffers can be handed out again, so each allocation finds all the others waiting.
void waiting_buffer(benchmark::State& state) {
  Queue queue{Device::host()};
  for ([[maybe_unused]] auto _ : state) {
    std::promise<void> released;
    queue.call([all = released.get_future()] { all.wait(); });
    for (Index i = 0; i < state.range(); ++i) {
      const Buffer<char> buffer{queue, 256, MemoryKind::pinned};
    }
    released.set_value();
    queue.sync();
    queue.pool(MemoryKind::pinned).trim();
  }
  count_units(state, state.range());
}
BENCHMARK(waiting_buffer)->Arg(5'000)->Arg(50'000)->UseRealTime();

void queue_with_pools(benchmark::State& state) {
  const Device host = Device::host();
  for ([[maybe_unused]] auto _ : state) {
    std::deque<Queue> queues;
    for (Index i = 0; i < state.range(); ++i) {
      void* memory = queues.emplace_back(host, host.allocator()).allocate(256);
      queues.front().deallocate(memory);
    }
  }
  count_units(state, state.range());
}
BENCHMARK(queue_with_pools)->Arg(1'000)->Arg(10'000)->UseRealTime();

// Each lane of the fork gets one call, on a temporary of its own.
void busy_lane(benchmark::State& state) {
  for ([[maybe_unused]] auto _ : state) {
    Queue queue{Device::host()};
    queue.fork(state.range());
    for (Index i = 0; i < state.range(); ++i) {
      Buffer<double> temporary{queue, 8};
      queue.fill(temporary.data(), 8, 0);
      queue.revolve();
    }
    queue.join();
  }
  count_units(state, state.range());
}
BENCHMARK(busy_lane)->Arg(2'000)->Arg(20'000)->UseRealTime();

// Ten million calls of every sort on two queues. The first million warms the caches up.
void memory_growth(benchmark::State& state) {
  constexpr int calls_per_round = 10;
  Queue queue{Device::host()};
  Queue other{Device::host()};
  Products products{queue, 4, 1};
  const Plan plan = queue.plan([&] { products.one(queue); });
  const Operation nothing{"nothing", on_host([](HostContext&) {})};
  const auto run = [&](int calls) {
    for (int round = 0; round < calls / calls_per_round; ++round) {
      Buffer<double> temporary{queue, 16 + round % 1000};
      queue.fill(temporary.data(), 16, 0);
      queue.fork(2);
      products.one(queue);
      queue.revolve();
      queue.copy(products.a.data(), temporary.data(), 16);
      queue.join();
      queue.run(plan);
      other.wait(queue.record());
      if (round % 100 == 0) {
        other.run(nothing);
        other.call([] { throw std::runtime_error("planted"); });
        try {
          other.sync();
        } catch (const std::runtime_error&) {  // as planted
        }
      }
    }
    queue.sync();
    other.sync();
  };
  for ([[maybe_unused]] auto _ : state) {
    run(1'000'000);
    const double before = resident_mebibytes();
    run(10'000'000);
    state.counters[figure_counter] = resident_mebibytes() - before;
  }
  state.SetLabel("MiB, not ns");
}
BENCHMARK(memory_growth)->Iterations(1)->Repetitions(1)->UseRealTime();

}  // namespace
}  // namespace shoal::bench
