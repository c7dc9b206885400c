// CLI11 is slow to compile, so only this file includes it.
#include "arguments.hpp"

#include <shoal/error.hpp>
#include <shoal/version.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <string_view>

#include "measure/number_option.hpp"
#include "measure/operation.hpp"

namespace shoal::cli {
namespace {

using measure::whole_number;

constexpr const char* environment_help = R"(Environment:
  SHOAL_DEVICE       The default device, such as cpu, sim or cuda:1
  SHOAL_NUM_THREADS  How many threads compute on the CPU
  SHOAL_CPU_ISA      The CPU's kernels: avx512, avx2, neon or baseline
  SHOAL_SIM          The simulated GPUs, such as devices=4,memory=8G
  SHOAL_LOG          info or debug: explains backend loading and routing
  SHOAL_TRACE        A file for a timeline that Perfetto opens)";

CLI::App& add_command(CLI::App& app, Arguments& arguments, Command command, const char* name,
                      const char* description) {
  CLI::App& subcommand = *app.add_subcommand(name, description);
  subcommand.add_flag("--json", arguments.json, "Print one JSON document");
  subcommand.callback([&arguments, command] { arguments.command = command; });
  return subcommand;
}

void add_device_option(CLI::App& subcommand, Arguments& arguments) {
  subcommand
      .add_option_function<std::string>(
          "-d,--device", [&arguments](const std::string& name) { arguments.device = name; },
          "Such as cpu, sim or cuda:1; by default SHOAL_DEVICE, else the best")
      ->type_name("DEVICE");
}

void add_bench_options(CLI::App& bench, BenchOptions& options) {
  bench.add_option("routine", options.routines, measure::routine_words() + "; by default gemm")
      ->type_name("NAME")
      ->delimiter(',');
  bench.add_option("-t,--type", options.types, "s, d, c or z; by default d, and z if Hermitian")
      ->type_name("TYPE")
      ->delimiter(',')
      ->allow_extra_args(false);
  bench
      .add_option("-n,--size", options.sizes,
                  "Such as 13 or 64x4x32 (m, n, k); by default 4,8,16,32,64")
      ->type_name("SIZE")
      ->delimiter(',')
      ->allow_extra_args(false);
  bench
      .add_option_function<Index>(
          "-c,--count", [&options](Index count) { options.count = count; },
          "Items in a batch; by default as many as fill 1 MiB")
      ->transform(whole_number(1, 1'000'000'000));
  bench.add_flag("--mixed", options.mixed, "Draw each item's order from 1 to the size (64)");
  bench.add_option("--rounds", options.rounds, "Samples of each measurement")
      ->capture_default_str()
      ->transform(whole_number(1, 1000));
}

/// CLI11 lists the words that it cannot place backwards; the first is the one to fix.
std::string describe_fault(const CLI::App& app, const CLI::ParseError& error) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  const std::vector<std::string> unknown = app.remaining(true);
  if (chosen.empty()) {
    return (unknown.empty() ? "no command" : "unknown command \"" + unknown.front() + '"') +
           ": use devices, check or bench, or see shoal --help";
  }
  return (unknown.empty() ? error.what() : "unexpected argument \"" + unknown.front() + '"') +
         "; see shoal " + chosen.front()->get_name() + " --help";
}

}  // namespace

std::optional<Arguments> parse_arguments(int argc, const char* const* argv) {
  Arguments arguments;
  CLI::App app{"Lists, checks and measures the devices that Shoal can use.", "shoal"};
  app.set_version_flag("--version", std::string{"shoal "} + version());
  app.footer(environment_help);
  app.require_subcommand(1);

  add_command(app, arguments, Command::devices, "devices",
              "List the devices, and say why a backend is absent")
      .add_flag("-v,--verbose", arguments.verbose, "Show all that each device reports");
  CLI::App& check = add_command(app, arguments, Command::check, "check",
                                "Validate a device's memory, copies, ordering and routines");
  add_device_option(check, arguments);
  CLI::App& bench = add_command(app, arguments, Command::bench, "bench",
                                "Measure a routine beside the device's limit");
  add_device_option(bench, arguments);
  add_bench_options(bench, arguments.bench);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InvalidArgument(describe_fault(app, error));
  }
  return arguments;
}

bool asks_for_json(int argc, const char* const* argv) {
  return std::any_of(argv, argv + argc, [](std::string_view word) { return word == "--json"; });
}

}  // namespace shoal::cli
