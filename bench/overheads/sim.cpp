// What sim costs beside the CPU device.

#include <shoal/shoal.hpp>

#include <benchmark/benchmark.h>

#include <array>

#include "figures.hpp"
#include "products.hpp"

namespace shoal::bench {
namespace {

void large_batch(benchmark::State& state, const char* device) {
  Queue queue{Device::open(device)};
  Products products{queue, 16, 100'000};
  for ([[maybe_unused]] auto _ : state) {
    products.all(queue);
    queue.sync();
  }
  products.verify(queue);
}
BENCHMARK_CAPTURE(large_batch, cpu, "cpu")->UseRealTime();
BENCHMARK_CAPTURE(large_batch, sim, "sim")->UseRealTime();

// The hard case for a race detector: two queues interleave in one buffer, and nobody ever syncs.
void sim_operation(benchmark::State& state) {
  const Device device = Device::open("sim");
  for ([[maybe_unused]] auto _ : state) {
    std::array queues{Queue{device}, Queue{device}};
    Products products{queues[0], 2, state.range()};
    for (Index i = 0; i < state.range(); ++i) {
      products.one(queues[i % 2], i);
    }
    queues[1].sync();
    products.verify(queues[0]);
  }
  count_units(state, state.range());
}
BENCHMARK(sim_operation)
    ->Arg(100'000)
    ->Arg(1'000'000)
    ->Iterations(1)
    ->Repetitions(3)
    ->UseRealTime();

}  // namespace
}  // namespace shoal::bench
