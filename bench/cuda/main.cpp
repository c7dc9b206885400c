// shoal-bench-cuda: the CUDA backend beside cuBLAS, or with --routes the table of where cuBLAS
// wins.

#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string_view>

#include "cuda/contest.hpp"

namespace shoal::bench {
namespace {

using measure::Type;

void print_cell(Queue& queue, const GpuCell& cell) {
  const GpuTimes times = run_contest(queue, cell);
  const double seconds = cell.mixed ? times.from_plan : times.shoal;
  const double speedup = times.vendor / seconds;
  const double share = times.work.bytes / seconds / times.copy_bytes_per_second;
  const auto rate = [&](double taken) { return times.work.flops / taken * 1e-9; };
  fmt::print("{:<8}{:>6}{:>9}{:>9.0f}{:>9.0f}{:>9.0f}{:>9.2f}x{:>8.0f}%\n", name(cell.operation),
             (cell.mixed ? "1-" : "") + std::to_string(cell.size), times.items, rate(times.shoal),
             rate(times.from_plan), rate(times.vendor), speedup, 100 * share);
  std::fflush(stdout);
}

void print_factorisations(Queue& queue) {
  fmt::print("\nNanoseconds for an item, on {} MiB\n\n{:<8}{:>6}{:>9}{:>9}{:>9}{:>9}{:>10}\n",
             gpu_lapack_working_set >> 20, "routine", "n", "items", "Shoal", "plan", "vendor",
             "speed-up");
  std::exception_ptr failure;
  for (const measure::Operation operation :
       {measure::Operation{"potrf"}, {"potrf", Type::f32}, {"getrf"}, {"getrf", Type::f32}}) {
    for (const Index size : {4, 8, 16, 32, 64, 128, 0}) {
      try {
        const bool mixed = size == 0;
        const GpuTimes times = run_contest(queue, {operation, mixed ? 64 : size, mixed});
        const double speedup = times.vendor / (mixed ? times.from_plan : times.shoal);
        const double each = 1e9 / static_cast<double>(times.items);
        fmt::print("{:<8}{:>6}{:>9}{:>9.1f}{:>9.1f}{:>9.1f}{:>9.2f}x\n", name(operation),
                   mixed ? "1-64" : std::to_string(size), times.items, times.shoal * each,
                   times.from_plan * each, times.vendor * each, speedup);
      } catch (const Error& error) {  // the other sizes may still tell something
        fmt::print("FAILED at n = {}: {}\n", size, error.what());
        failure = std::current_exception();
      }
      std::fflush(stdout);
    }
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

void print_table(Queue& queue) {
  fmt::print(
      "{}\nGFLOP/s on {} MiB, the median of 5 interleaved "
      "rounds\n\n{:<8}{:>6}{:>9}{:>9}{:>9}{:>9}{:>10}{:>9}\n",
      queue.device().description(), gpu_working_set >> 20, "routine", "n", "items", "Shoal", "plan",
      "cuBLAS", "speed-up", "of copy");
  const std::array level3{std::string{"level3"}};
  for (const bool single : {false, true}) {
    for (measure::Operation operation : measure::select_operations(level3, {})) {
      if (single) {
        operation.type = is_complex(operation.type) ? Type::c32 : Type::f32;
      }
      for (Index size = 4; size <= (is_batched(operation) ? 512 : 64); size *= 2) {
        print_cell(queue, {operation, size});
      }
    }
    print_cell(queue, {{"gemm", single ? Type::f32 : Type::f64}, 64, true});
  }
  print_factorisations(queue);
}

// The least size from which cuBLAS wins all the way up. A mixed batch is judged by its largest
// items.
std::string threshold(Queue& queue, GpuCell cell) {
  std::string least = "never";
  for (const Index size : {512, 256, 128, 96, 64, 48, 32, 16, 8}) {
    cell.size = size;
    if (const GpuTimes times = run_contest(queue, cell); times.vendor >= times.shoal) {
      break;
    }
    least = std::to_string(size);
  }
  return least;
}

void print_routes(Queue& queue) {
  fmt::print(
      "// The least size from which cuBLAS is used: the smallest of m, n and k, or the order of a "
      "triangle.\n"
      "// Printed by `shoal-bench-cuda --routes` on {}.\n//\n"
      "// type, gemm of one item, gemm batch, grouped gemm, trsm of one item, trsm batch\n",
      queue.device().info().name);
  for (const Type type : testkit::blas_types) {
    const measure::Operation gemm{"gemm", type};
    const measure::Operation trsm{"trsm", type};
    fmt::print("{{ElementType::{}, {}, {}, {}, {}, {}}},\n", name(type),
               threshold(queue, {gemm, 0, false, true}), threshold(queue, {gemm}),
               is_complex(type) ? "never" : threshold(queue, {gemm, 0, true}),
               is_complex(type) ? "never" : threshold(queue, {trsm, 0, false, true}),
               is_complex(type) ? "never" : threshold(queue, {trsm}));
  }
}

}  // namespace
}  // namespace shoal::bench

int main(int argc, char** argv) try {
  const bool routes = argc == 2 && std::string_view{argv[1]} == "--routes";
  if (argc > 1 && !routes) {
    std::fputs("usage: shoal-bench-cuda [--routes]\n", stderr);
    return 2;
  }
  if (routes) {
    setenv("SHOAL_CUDA_ROUTE", "own", 1);
  }
  shoal::Queue queue{shoal::Device::open("cuda")};
  routes ? shoal::bench::print_routes(queue) : shoal::bench::print_table(queue);
} catch (const std::exception& error) {
  std::fprintf(stderr, "shoal-bench-cuda: %s\n", error.what());
  return 1;
}
