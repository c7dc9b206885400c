// shoal-bench-runtime and shoal-bench-sim: Google Benchmark's options, and tables of the medians.

#include <benchmark/benchmark.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "figures.hpp"

namespace shoal::bench {
namespace {

/// One figure divided by another. Both are times, so less is better.
struct Ratio {
  const char* what;
  const char* dividend;
  const char* divisor;
};

constexpr std::array ratios{
    Ratio{"immediate 4x4 gemm, over OpenBLAS's", "immediate_gemm", "openblas_gemm"},
    Ratio{"custom and gemm, queued over immediate", "custom_and_gemm/queued",
          "custom_and_gemm/immediate"},
    Ratio{"an item at 10x the batch, strided", "strided_item/5000000", "strided_item/500000"},
    Ratio{"an item at 10x the batch, listed", "listed_item/5000000", "listed_item/500000"},
    Ratio{"a release at 10x the buffers waiting", "waiting_buffer/50000", "waiting_buffer/5000"},
    Ratio{"a queue with an allocator at 10x as many", "queue_with_pools/10000",
          "queue_with_pools/1000"},
    Ratio{"a lane of a fork at 10x the lanes", "busy_lane/20000", "busy_lane/2000"},
    Ratio{"100,000 16x16 products, sim over cpu", "large_batch/sim", "large_batch/cpu"},
    Ratio{"a call on sim at 10x the calls", "sim_operation/1000000", "sim_operation/100000"},
};

/// Keeps each repetition's figure, and prints their medians at the end.
class Reporter : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& context) override {
    PrintBasicContext(&GetOutputStream(), context);
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) {
        continue;
      }
      const auto counter = [&](const char* name, double otherwise) {
        return run.counters.contains(name) ? run.counters.at(name).value : otherwise;
      };
      const std::string& args = run.run_name.args;
      Figure& figure = figures_[run.run_name.function_name + (args.empty() ? "" : "/") + args];
      figure.label = run.report_label;
      figure.samples.push_back(
          counter(figure_counter, run.GetAdjustedRealTime() / counter(units_counter, 1)));
      std::ranges::sort(figure.samples);
    }
  }

  void Finalize() override {
    std::printf("\n%-24s %12s %12s %12s\n", "figure (ns)", "median", "least", "most");
    for (const auto& [name, figure] : figures_) {
      std::printf("%-24s %12.1f %12.1f %12.1f  %s\n", name.c_str(), figure.median(),
                  figure.samples.front(), figure.samples.back(), figure.label.c_str());
    }
    std::printf("\nratios of the median times\n");
    for (const Ratio& ratio : ratios) {
      if (figures_.contains(ratio.dividend) && figures_.contains(ratio.divisor)) {
        std::printf("%-40s %9.2fx\n", ratio.what,
                    figures_[ratio.dividend].median() / figures_[ratio.divisor].median());
      }
    }
  }

 private:
  struct Figure {
    std::vector<double> samples;
    std::string label;

    [[nodiscard]] double median() const { return samples[samples.size() / 2]; }
  };

  std::map<std::string, Figure> figures_;
};

}  // namespace

double resident_mebibytes() {
  double pages = 0;
  std::ifstream{"/proc/self/statm"} >> pages >> pages;
  return pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / (1 << 20);
}

}  // namespace shoal::bench

int main(int argc, char** argv) try {
  // They go first, so that the user's own options override them.
  std::array<std::string, 2> defaults{"--benchmark_repetitions=9",
                                      "--benchmark_enable_random_interleaving"};
  std::vector<char*> arguments{argv[0], defaults[0].data(), defaults[1].data()};
  arguments.insert(arguments.end(), argv + 1, argv + argc);
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  if (benchmark::ReportUnrecognizedArguments(count, arguments.data())) {
    return 2;
  }
  shoal::bench::Reporter reporter;
  return benchmark::RunSpecifiedBenchmarks(&reporter) > 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
  return 1;
}
