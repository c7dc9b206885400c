// shoal-bench-peers: Shoal's CPU device beside other libraries, in one run on the same data.

#include <shoal/shoal.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <exception>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include "comparison.hpp"
#include "json.hpp"
#include "measure/number_option.hpp"
#include "options.hpp"
#include "peers/environment.hpp"
#include "report.hpp"

namespace shoal::bench {
namespace {

using measure::whole_number;

void declare_options(CLI::App& app, Options& options) {
  const auto add_list = [&app](const char* name, std::vector<std::string>& words,
                               const char* description) {
    return app.add_option(name, words, description)->delimiter(',')->allow_extra_args(false);
  };
  app.add_option("routines,-r,--routine", options.routines,
                 "Such as trsm or zgemm,dsyrk; or all; by default level3")
      ->delimiter(',');
  add_list("-t,--type", options.types, "s, d, c or z; by default d, and z if Hermitian");
  add_list("-n,--size", options.sizes,
           "Such as 13 or 64x4x32 (m, n, k); by default 4,8,13,16,32,64");
  CLI::Option* form = add_list(
      "-f,--form", options.forms,
      "plain, row-major, transposed, right, upper, gathered, padded, misaligned, summed, ragged or "
      "plan, or several joined by +. Those listed share their rounds; a routine skips any that it "
      "lacks");
  CLI::Option* mixed =
      app.add_flag("--mixed", options.mixed, "Draw each item's order from 1 to the size (64)");
  app.add_option("--suite", options.suite,
                 "A part of the report, which routines and sizes then narrow: " + suite_names())
      ->excludes(form, mixed);
  add_list("--peers", options.peers, ("Any of " + peer_names() + ", or none").c_str());
  app.add_option("-c,--count", options.count,
                 "Items in a batch; by default they fill the working set")
      ->transform(whole_number(1, 1'000'000'000));
  app.add_option("--working-set", options.working_set, "All operands' bytes; by default 1MB")
      ->transform(CLI::AsSizeValue(false).description("SIZE"))
      ->check(CLI::Range(Index{1}, Index{1} << 40).description(""));
  app.add_option("--rounds", options.rounds, "Samples of each contender in each cell (7)")
      ->transform(whole_number(1, 1000));
  app.add_option("--sample-ms", options.sample_ms, "How long a sample should last (8)")
      ->transform(whole_number(1, 10000));
  app.add_option("--calls-per-sync", options.calls_per_sync, "Calls queued before a sync (16)")
      ->transform(whole_number(1, 256));
  app.add_flag("--retry", options.retry, "Measure a cell once more if the machine was busy");
  CLI::Option* check =
      app.add_flag("--check", options.check, "Check every result and time nothing");
  app.add_flag("--markdown", options.markdown, "Print Markdown");
  app.add_option("--json", options.json, "Also write the figures to this file")->excludes(check);
  app.footer(
      "SHOAL_NUM_THREADS sets the threads of every contender.\n"
      "SHOAL_CPU_ISA=avx2 holds every contender to AVX2.");
}

Peers load_peers(const std::vector<Heat>& heats, int threads) {
  Peers peers;
  for (const std::string& key : peers_in(heats)) {
    peers.push_back({key, load_peer(key, threads)});
  }
  return peers;
}

void check_all(Queue& queue, const Peers& peers, const std::vector<Heat>& heats) {
  int checked = 0;
  for (const Heat& heat : heats) {
    checked += check_results(queue, peers, heat);
  }
  std::cout << checked << " results are right\n";
}

void measure_all(Queue& queue, const Peers& peers, const std::vector<Heat>& heats,
                 const Options& options) {
  std::ofstream json;
  const auto require_writable = [&] {
    if (!options.json.empty() && !json.flush()) {
      throw Error("cannot write " + options.json);
    }
  };
  json.open(options.json);
  require_writable();

  std::vector<Fact> facts = gather_facts(queue.device(), peers, options.calls_per_sync);
  if (!peers.empty()) {
    facts.push_back({"OpenMP", environment_facts(queue.device().info())});
  }
  Report report{options.markdown};
  report.begin(facts, peers, heats);

  std::vector<Comparison> comparisons;
  for (Heat heat : heats) {
    heat.method.pause = park_threads;
    const auto run_heat = [&] {
      std::vector<Comparison> found = compare(queue, peers, heat);
      mark_slowed(found, comparisons);
      return found;
    };
    std::vector<Comparison> cells = run_heat();
    if (options.retry && std::ranges::any_of(cells, &measure::Cell::busy, &Comparison::cell)) {
      cells = run_heat();
    }
    for (const Comparison& cell : cells) {
      report.add(comparisons.emplace_back(cell));
    }
  }
  report.end(comparisons);
  write_json(json, facts, comparisons);
  require_writable();
}

void run(const Options& options, char** argv) {
  const Device device = Device::host();
  enter_peer_environment(device.info(), argv);
  const std::vector<Heat> heats = heats_of(options, device.info());
  const Peers peers = load_peers(heats, device.info().threads.value_or(1));
  Queue queue{device};
  if (options.check) {
    check_all(queue, peers, heats);
  } else {
    measure_all(queue, peers, heats, options);
  }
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
  shoal::bench::run(options, argv);
  return 0;
} catch (const CLI::ParseError& error) {
  return shoal::bench::fail(error, 2);
} catch (const shoal::InvalidArgument& error) {
  return shoal::bench::fail(error, 2);
} catch (const std::exception& error) {
  return shoal::bench::fail(error, 1);
}
