// shoal-bench-lapack [ROUTINE]: the factorisations on the CPU, beside OpenBLAS and MKL.

#include <shoal/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <exception>
#include <limits>
#include <map>

#include "lapack/peers.hpp"
#include "measure/cell.hpp"
#include "peers/environment.hpp"

namespace shoal::bench {
namespace {

struct Table {
  std::string_view routine;
  std::string_view suffix{};
  bool one_column = false;
};

constexpr std::array tables{Table{"potrf"},
                            Table{"getrf"},
                            Table{"potrs", ", 1 rhs", true},
                            Table{"getrs", ", 1 rhs", true},
                            Table{"potrs", ", n rhs"},
                            Table{"getrs", ", n rhs"},
                            Table{"getri"}};
constexpr std::array columns{"Shoal", "OpenBLAS", "MKL", "MKL batch", "MKL compact"};
constexpr measure::Method method{
    .rounds = 7, .sample = measure::Seconds{0.006}, .pause = park_threads};
constexpr double mean_target = 4;

class LapackBench {
 public:
  /// Returns Shoal's speed-up over the best peer that is not compact.
  double compare(const Table& table, Index size, bool mixed) {
    const measure::Workload workload = measure::make_workload(
        {table.routine}, {.size = {size, table.one_column ? 1 : size, size}, .mixed = mixed});
    measure::Operands operands{queue_, workload, MemoryKind::unified};
    const testkit::Operand& output = workload.problem.output();
    std::vector trials{checked_trial(operands, {columns[0], shoal_runner(operands, 1)})};
    trials[0].one_by_one = true;
    const testkit::Bytes ours = operands.fetch().output(workload.problem);

    std::vector<LapackWay> ways = lapack_peers(operands, threads_);
    const std::byte* fresh =
        table.routine == "getri" ? operands.address("A") : output.memory.data();
    for (const LapackWay& way : ways) {
      trials.push_back(
          {.run = [call = way.call](int /*calls*/) { call(); },
           .reset = [&] { restore(fresh, operands.address(output.role.name), ours.size()); },
           .one_by_one = true});
      trials.back().reset();
      way.call();
      if (way.same_result &&
          !agree(workload.problem, ours, operands.fetch().output(workload.problem))) {
        throw Error("Shoal and " + way.column + " disagree");
      }
    }
    ways.insert(ways.begin(), {columns[0], {}});
    const std::vector<measure::Timing> timings = time_interleaved(trials, method);

    std::map<std::string, double> best;
    double peer = std::numeric_limits<double>::infinity();
    for (std::size_t i = 0; i < ways.size(); ++i) {
      const double seconds = timings[i].median;
      double& least = best.try_emplace(ways[i].column, seconds).first->second;
      least = std::min(least, seconds);
      peer = i > 0 && ways[i].column != columns.back() ? std::min(peer, seconds) : peer;
    }
    fmt::print("{:<14}{:>5}", fmt::format("{}{}", table.routine, table.suffix),
               (mixed ? "1-" : "") + std::to_string(size));
    for (const char* column : columns) {
      fmt::print("{:>13}",
                 best.contains(column)
                     ? fmt::format("{:.1f}",
                                   best[column] * 1e9 / static_cast<double>(workload.problem.count))
                     : "");
    }
    const double speedup = peer / best[columns[0]];
    fmt::print("{:>9.2f}x{}\n", speedup, speedup < 1 ? "  SLOWER" : "");
    std::fflush(stdout);
    return speedup;
  }

 private:
  // By the threads that will compute, each of which then has its share in its own cache.
  void restore(const std::byte* from, std::byte* to, std::size_t bytes) const {
#pragma omp parallel for num_threads(threads_) schedule(static)
    for (int part = 0; part < threads_; ++part) {
      const auto start = [&](int i) { return bytes * i / threads_; };
      std::copy_n(from + start(part), start(part + 1) - start(part), to + start(part));
    }
  }

  // The kit has judged Shoal's result, but cannot judge a peer's, whose pivots lie elsewhere.
  static bool agree(const testkit::Problem& problem, const testkit::Bytes& ours,
                    const testkit::Bytes& theirs) {
    const testkit::Operand& output = problem.output();
    return std::ranges::all_of(output.items, [&](const testkit::View& view) {
      const testkit::Dense own = output.read(view, problem.part(output, 0), ours);
      const testkit::Dense other = output.read(view, problem.part(output, 0), theirs);
      double size = 0;
      double difference = 0;
      for (Index i = 0; i < view.rows; ++i) {
        for (Index j = 0; j < view.cols; ++j) {
          size += std::abs(own(i, j).real());
          difference += std::abs(own(i, j).real() - other(i, j).real());
        }
      }
      return difference <= 1e-7 * size;
    });
  }

  Queue queue_{Device::host()};
  int threads_ = queue_.device().info().threads.value_or(1);
};

void print_table(std::string_view only) {
  fmt::print(
      "{}\nNanoseconds for an item of doubles, in batches of 1 MiB; the median of {} rounds\n\n"
      "{:<14}{:>5}{:>13}{:>10}\n",
      Device::host().description(), method.rounds, "routine", "n", fmt::join(columns, ""),
      "speed-up");
  LapackBench bench;
  for (const Table& table : tables) {
    if (!only.empty() && only != table.routine) {
      continue;
    }
    const std::initializer_list<int> sizes{4, 8, 13, 16, 23, 32, 48, 64};
    double logarithms = std::log(bench.compare(table, 64, true));
    for (const int size : sizes) {
      logarithms += std::log(bench.compare(table, size, false));
    }
    const double mean = std::exp(logarithms / static_cast<double>(sizes.size() + 1));
    fmt::print("{:<84}{:>9.2f}x  {:g}x, {}\n", "  geometric mean", mean, mean_target,
               mean >= mean_target ? "met" : "MISSED");
  }
}

}  // namespace
}  // namespace shoal::bench

int main(int argc, char** argv) try {
  using shoal::bench::Table, shoal::bench::tables;
  const std::string_view only = argc > 1 ? argv[1] : "";
  if (argc > 2 || (argc == 2 && std::ranges::count(tables, only, &Table::routine) == 0)) {
    std::fputs("usage: shoal-bench-lapack [potrf|getrf|potrs|getrs|getri]\n", stderr);
    return 2;
  }
  shoal::bench::enter_peer_environment(shoal::Device::host().info(), argv);
  shoal::bench::print_table(only);
} catch (const std::exception& error) {
  std::fprintf(stderr, "shoal-bench-lapack: %s\n", error.what());
  return 1;
}
