// The command line of a program that takes one matrix file, or none.
#pragma once

#include <exception>
#include <iostream>
#include <new>
#include <string_view>

namespace matrix_market {

/// Calls `run` with the path, or with null. Returns the exit status.
inline int run_program(int argc, char** argv, std::string_view name, std::string_view purpose,
                       void (*run)(const char* path)) {
  const std::string_view argument = argc > 1 ? argv[1] : "";
  const bool asks = argument == "--help" || argument == "-h";
  if (asks || argc > 2 || argument.starts_with('-')) {
    (asks ? std::cout : std::cerr) << "Usage: " << name << " [FILE.mtx]\n"
                                   << purpose << " SHOAL_DEVICE picks the device.\n";
    return asks ? 0 : 2;
  }
  try {
    run(argc > 1 ? argv[1] : nullptr);
    return 0;
  } catch (const std::bad_alloc&) {
    std::cerr << name << ": out of host memory\n";
  } catch (const std::exception& error) {
    std::cerr << name << ": " << error.what() << '\n';
  }
  return 1;
}

}  // namespace matrix_market
