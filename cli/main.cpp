// The `shoal` command: runs a subcommand, and turns whatever it throws into a line and a status.

#include <shoal/device.hpp>
#include <shoal/error.hpp>

#include <cstdio>
#include <exception>
#include <iostream>
#include <new>
#include <string_view>

#include "arguments.hpp"
#include "bench.hpp"
#include "check.hpp"
#include "devices.hpp"
#include "output.hpp"

namespace shoal::cli {
namespace {

constexpr int status_failure = 1;
constexpr int status_bad_input = 2;

int run(const Arguments& arguments) {
  const auto device = [&] {
    return arguments.device ? Device::open(*arguments.device) : Device::best();
  };
  switch (arguments.command) {
    case Command::devices: run_devices(arguments.json, arguments.verbose); break;
    case Command::check: return run_check(device(), arguments.json);
    case Command::bench: run_bench(device(), arguments.bench, arguments.json); break;
  }
  return 0;
}

int run_and_report(int argc, const char* const* argv) {
  const auto fail = [&](std::string_view kind, std::string_view message, int status) {
    print_error(kind, message, asks_for_json(argc, argv));
    return status;
  };
  try {
    const std::optional<Arguments> arguments = parse_arguments(argc, argv);
    return arguments ? run(*arguments) : 0;
  } catch (const InvalidArgument& error) {
    return fail("invalid_argument", error.what(), status_bad_input);
  } catch (const Unavailable& error) {
    return fail("unavailable", error.what(), status_failure);
  } catch (const Unsupported& error) {
    return fail("unsupported", error.what(), status_failure);
  } catch (const OutOfMemory& error) {
    return fail("out_of_memory", error.what(), status_failure);
  } catch (const std::bad_alloc&) {
    return fail("out_of_memory", "out of host memory", status_failure);
  } catch (const std::exception& error) {
    return fail("failure", error.what(), status_failure);
  }
}

}  // namespace
}  // namespace shoal::cli

int main(int argc, char** argv) {
  const int status = shoal::cli::run_and_report(argc, argv);
  // A script must not take a report that a full disk cut short for a whole one.
  if ((!std::cout.flush() || std::ferror(stdout) != 0) && status == 0) {
    shoal::cli::print_error("failure", "cannot write to standard output", false);
    return shoal::cli::status_failure;
  }
  return status;
}
