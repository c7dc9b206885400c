// shoal-bench-peers: Shoal's CPU device beside other libraries, in one run on the same data.

#include <shoal/shoal.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include "comparison.hpp"
#include "measure/number_option.hpp"
#include "openblas.hpp"
#include "report.hpp"

namespace shoal::bench {
namespace {

using measure::whole_number;

struct Options {
  std::vector<std::string> routines{"all"};
  std::vector<std::string> types;
  std::vector<Index> sizes{standard_sizes.begin(), standard_sizes.end()};
  measure::BatchShape shape;
  measure::Method method;
  int sample_ms = 12;
  std::string openblas = SHOAL_OPENBLAS_LIBRARY;
  bool markdown = false;
};

void declare_options(CLI::App& app, Options& options) {
  app.option_defaults()->always_capture_default();
  app.add_option("routines,-r,--routine", options.routines, "Such as trsm or zgemm,dsyrk")
      ->delimiter(',');
  app.add_option("-t,--type", options.types, "s, d, c or z; by default d, and z if Hermitian")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option("-n,--size", options.sizes, "The orders of the matrices")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(whole_number(1, 32768));
  app.add_flag("--mixed", options.shape.mixed, "Draw each item's order from 1 to the size");
  app.add_option("--working-set", options.shape.working_set, "All operands' bytes, such as 256MB")
      ->transform(CLI::AsSizeValue(false).description("SIZE"))
      ->check(CLI::Range(Index{1}, Index{1} << 40).description(""));
  app.add_option("--rounds", options.method.rounds, "Samples of each contender in each cell")
      ->transform(whole_number(1, 1000));
  app.add_option("--sample-ms", options.sample_ms, "How long a sample should last")
      ->transform(whole_number(1, 10000));
  app.add_option("--calls-per-sync", options.method.calls_per_sync, "Calls queued before a sync")
      ->transform(whole_number(1, 256));
  app.add_option("--openblas", options.openblas, "The OpenBLAS shared library to load");
  app.add_flag("--markdown", options.markdown, "Print Markdown");
  app.footer("SHOAL_NUM_THREADS sets the threads of every contender.");
}

void run(Options options) {
  const auto operations = measure::select_operations(options.routines, options.types);
  options.method.sample = std::chrono::milliseconds{options.sample_ms};
  std::ranges::sort(options.sizes);
  options.sizes.erase(std::unique(options.sizes.begin(), options.sizes.end()), options.sizes.end());

  const Device device = Device::host();
  Peers peers;
  peers.push_back(load_openblas(options.openblas, device.info().threads.value_or(1)));

  Queue queue{device};
  Report report{options.markdown};
  report.begin(device, peers, options.method, options.shape.working_set);
  std::vector<Comparison> comparisons;
  for (const measure::Operation operation : operations) {
    for (const Index size : options.sizes) {
      options.shape.size = size;
      const measure::Workload workload = measure::make_workload(operation, options.shape);
      report.add(comparisons.emplace_back(compare(queue, peers, workload, options.method)));
    }
  }
  report.end(geometric_means(comparisons));
}

int fail(const std::exception& error, int status) {
  std::cerr << "shoal-bench-peers: " << error.what() << '\n';
  return status;
}

}  // namespace
}  // namespace shoal::bench

int main(int argc, char** argv) try {
  CLI::App app{"Measures Shoal's CPU device beside other libraries.", "shoal-bench-peers"};
  shoal::bench::Options options;
  shoal::bench::declare_options(app, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  }
  shoal::bench::run(options);
  return 0;
} catch (const CLI::ParseError& error) {
  return shoal::bench::fail(error, 2);
} catch (const shoal::InvalidArgument& error) {
  return shoal::bench::fail(error, 2);
} catch (const std::exception& error) {
  return shoal::bench::fail(error, 1);
}
