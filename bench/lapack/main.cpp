// shoal-bench-lapack [ROUTINE]: the factorisations on the CPU, beside OpenBLAS and MKL.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <exception>
#include <limits>
#include <map>

#include "lapack/batch.hpp"
#include "measure/timing.hpp"
#include "peers/environment.hpp"

namespace shoal::bench {
namespace {

constexpr std::array task_names{"potrf", "getrf", "potrs", "getrs", "getri"};
constexpr std::array columns{"Shoal", "OpenBLAS", "MKL", "MKL batch", "MKL compact"};
constexpr int rounds = 7;
constexpr measure::Seconds sample{0.006};
constexpr double mean_target = 4;

class LapackBench {
 public:
  /// Returns Shoal's speed-up over the best peer that is not compact.
  double compare(const std::string& name, const LapackCell& cell) {
    LapackBatch batch{queue_, cell};
    std::vector<LapackWay> ways = lapack_peers(batch, threads_);
    ways.insert(ways.begin(), {columns[0], [&] {
                                 batch.call_shoal();
                                 queue_.sync();
                               }});
    check_results(batch, ways);
    std::vector<std::vector<measure::Sample>> samples(ways.size());
    for (int round = 0; round < rounds; ++round) {
      for (std::size_t i = 0; i < ways.size(); ++i) {
        samples[i].push_back({time(batch, ways[i]), 0});
      }
    }

    std::map<std::string, double> best;
    double peer = std::numeric_limits<double>::infinity();
    for (std::size_t i = 0; i < ways.size(); ++i) {
      const double seconds = measure::summarize(samples[i], 1).median;
      double& least = best.try_emplace(ways[i].column, seconds).first->second;
      least = std::min(least, seconds);
      peer = i > 0 && ways[i].column != columns.back() ? std::min(peer, seconds) : peer;
    }
    fmt::print("{:<14}{:>5}", name, (cell.mixed ? "1-" : "") + std::to_string(cell.size));
    for (const char* column : columns) {
      fmt::print("{:>13}", best.contains(column)
                               ? fmt::format("{:.1f}", best[column] * 1e9 /
                                                           static_cast<double>(batch.items.size()))
                               : "");
    }
    const double speedup = peer / best[columns[0]];
    fmt::print("{:>9.2f}x{}\n", speedup, speedup < 1 ? "  SLOWER" : "");
    std::fflush(stdout);
    return speedup;
  }

 private:
  // By the threads that will compute, each of which then has its share in its own cache.
  void restore(LapackBatch& batch, const LapackWay& way) {
    if (way.column == columns[0]) {
      queue_.copy(batch.fresh.data(), batch.x.data(), batch.x.size());
      queue_.sync();
      return;
    }
#pragma omp parallel for num_threads(threads_) schedule(static)
    for (int part = 0; part < threads_; ++part) {
      const auto start = [&](int i) { return batch.x.size() * i / threads_; };
      std::copy_n(batch.fresh.data() + start(part), start(part + 1) - start(part),
                  batch.x.data() + start(part));
    }
  }

  // A call spoils its data, so each is timed alone. The first few warm up.
  double time(LapackBatch& batch, const LapackWay& way) {
    park_threads();
    std::vector<measure::Sample> calls;
    for (measure::Seconds total{}; total < sample || calls.size() < 5;) {
      restore(batch, way);
      const auto start = std::chrono::steady_clock::now();
      way.call();
      const measure::Seconds taken = std::chrono::steady_clock::now() - start;
      calls.push_back({taken.count(), 0});
      total += taken;
    }
    calls.erase(calls.begin(), calls.begin() + 2);
    return measure::summarize(std::move(calls), 1).median;
  }

  void check_results(LapackBatch& batch, const std::vector<LapackWay>& ways) {
    std::vector<double> ours;
    for (const LapackWay& way : ways) {
      restore(batch, way);
      way.call();
      if (ours.empty()) {
        ours.assign(batch.x.span().begin(), batch.x.span().end());
      }
      for (const LapackBatch::Item& item : batch.items) {
        double size = 0;
        double difference = 0;
        for (Index i = 0; i < Index{item.n} * item.columns; ++i) {
          const double own = ours[item.x - batch.x.data() + i];
          const bool unused = batch.cell.task == Task::potrf && i % item.n < i / item.n;
          size += std::abs(own);
          difference += unused ? 0 : std::abs(item.x[i] - own);
        }
        if (way.same_result && !(difference <= 1e-7 * size)) {
          throw Error("Shoal and " + way.column + " disagree");
        }
      }
    }
  }

  Queue queue_{Device::host()};
  int threads_ = queue_.device().info().threads.value_or(1);
};

void print_table(std::string_view only) {
  fmt::print(
      "{}\nNanoseconds for an item of doubles, in batches of 1 MiB; the median of {} rounds\n\n"
      "{:<14}{:>5}{:>13}{:>10}\n",
      Device::host().description(), rounds, "routine", "n", fmt::join(columns, ""), "speed-up");
  LapackBench bench;
  for (const auto& [task, square] : {std::pair{Task::potrf, true},
                                     {Task::getrf, true},
                                     {Task::potrs, false},
                                     {Task::getrs, false},
                                     {Task::potrs, true},
                                     {Task::getrs, true},
                                     {Task::getri, true}}) {
    std::string name = task_names.at(static_cast<std::size_t>(task));
    if (!only.empty() && only != name) {
      continue;
    }
    name += task == Task::potrs || task == Task::getrs ? (square ? ", n rhs" : ", 1 rhs") : "";
    const std::initializer_list<int> sizes{4, 8, 13, 16, 23, 32, 48, 64};
    double logarithms = std::log(bench.compare(name, {task, 64, true, square}));
    for (const int size : sizes) {
      logarithms += std::log(bench.compare(name, {task, size, false, square}));
    }
    const double mean = std::exp(logarithms / static_cast<double>(sizes.size() + 1));
    fmt::print("{:<84}{:>9.2f}x  {:g}x, {}\n", "  geometric mean", mean, mean_target,
               mean >= mean_target ? "met" : "MISSED");
  }
}

}  // namespace
}  // namespace shoal::bench

int main(int argc, char** argv) try {
  using shoal::bench::task_names;
  const std::string_view only = argc > 1 ? argv[1] : "";
  if (argc > 2 || (argc == 2 && std::ranges::find(task_names, only) == task_names.end())) {
    std::fputs("usage: shoal-bench-lapack [potrf|getrf|potrs|getrs|getri]\n", stderr);
    return 2;
  }
  shoal::bench::enter_peer_environment(shoal::Device::host().info(), argv);
  shoal::bench::print_table(only);
} catch (const std::exception& error) {
  std::fprintf(stderr, "shoal-bench-lapack: %s\n", error.what());
  return 1;
}
