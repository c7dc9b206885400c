#include "measure/limits.hpp"

#include <shoal/buffer.hpp>
#include <shoal/level3.hpp>

#include <cstddef>
#include <functional>
#include <future>
#include <memory>
#include <thread>
#include <vector>

#include "measure/host_loops.hpp"

namespace shoal::measure {
namespace {

/// Threads beyond the processors add nothing to a limit.
int useful_threads(const DeviceInfo& info) {
  const int processors = std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
  return std::min(info.threads.value_or(1), processors);
}

/// Starting threads takes tens of microseconds, once in a sample of many milliseconds.
void on_threads(int threads, const std::function<void(int thread)>& body) {
  std::vector<std::future<void>> others;
  for (int thread = 1; thread < threads; ++thread) {
    others.push_back(std::async(std::launch::async, std::cref(body), thread));
  }
  body(0);
  for (std::future<void>& other : others) {
    other.get();
  }
}

Probe multiply_add_probe(HostLoops loops, int threads, bool single) {
  constexpr Index steps = 1024;
  const auto run = [=](int calls) {
    on_threads(threads, [&](int) { loops.multiply_add(single, steps * calls); });
  };
  return {{run}, loops.flops_per_step * (single ? 2 : 1) * steps * threads, threads};
}

Probe streaming_probe(HostLoops loops, int threads, const Workload& workload) {
  const int inputs = workload.operation.routine->matrices.size() > 2 ? 2 : 1;
  // In arrays of less than a few lines the loop would time its own start.
  const Index lines =
      std::max(workload.working_set / (inputs + 1) / Index{sizeof(Line)} / threads, Index{32});
  // Each thread has its own share of each operand, and keeps it from pass to pass.
  const Index share = lines * (inputs + 1);
  // From Shoal's pool, so that it lies on the same kind of pages as the operands.
  Queue queue{Device::host()};
  auto memory = std::make_shared<Buffer<Line>>(queue, share * threads, MemoryKind::unified);
  std::ranges::fill(memory->span(), Line{});
  const auto run = [=](int calls) {
    on_threads(threads, [&](int thread) {
      Line* c = memory->data() + thread * share;
      for (int call = 0; call < calls; ++call) {
        loops.stream(c + lines, inputs == 2 ? c + 2 * lines : nullptr, c, lines);
      }
    });
  };
  return {
      {run}, static_cast<double>(lines * threads * (inputs + 2) * Index{sizeof(Line)}), threads};
}

template <class Real>
Probe gemm_probe(Queue& queue, Index n) {
  auto memory = std::make_shared<Buffer<Real>>(queue, 3 * n * n);
  queue.fill(memory->data(), memory->size(), Real{1} / 3);
  const auto run = [&queue, memory, n](int calls) {
    const auto matrix = [&](Index i) { return col_major(memory->data() + i * n * n, n, n); };
    for (int call = 0; call < calls; ++call) {
      gemm(queue, 1, matrix(0), matrix(1), 0, matrix(2));
    }
    queue.sync();
  };
  return {{run}, static_cast<double>(2 * n * n * n)};
}

Probe copy_probe(Queue& queue, Index working_set) {
  const Index half = working_set / 2;
  auto memory = std::make_shared<Buffer<std::byte>>(queue, 2 * half);
  queue.fill(memory->data(), memory->size(), std::byte{1});
  const auto run = [&queue, memory, half](int calls) {
    for (int call = 0; call < calls; ++call) {
      queue.copy(memory->data(), memory->data() + half, half);
    }
    queue.sync();
  };
  return {{run}, static_cast<double>(2 * half)};
}

}  // namespace

Probes host_probes(const DeviceInfo& info, const Workload& workload) {
  const HostLoops loops = host_loops(info.kernels);
  const int threads = useful_threads(info);
  return {multiply_add_probe(loops, threads, is_single(workload.operation.type)),
          streaming_probe(loops, threads, workload)};
}

Probes queued_probes(Queue& queue, const Workload& workload, Index gemm_order) {
  return {is_single(workload.operation.type) ? gemm_probe<float>(queue, gemm_order)
                                             : gemm_probe<double>(queue, gemm_order),
          copy_probe(queue, workload.working_set)};
}

Probes make_probes(Queue& queue, const Workload& workload) {
  const Device device = queue.device();
  return device.info().threads ? host_probes(device.info(), workload)
                               : queued_probes(queue, workload);
}

std::string describe_probes(const DeviceInfo& info) {
  return info.threads ? "a multiply-add loop and a streaming loop"
                      : "one large gemm and a copy within the device";
}

}  // namespace shoal::measure
