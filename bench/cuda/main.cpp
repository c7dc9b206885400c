// shoal-bench-cuda: the CUDA backend beside cuBLAS and cuSOLVER, or with --routes the tables of
// where those win.

#include <cstdio>
#include <exception>
#include <string_view>

#include "cuda/routes.hpp"
#include "cuda/tables.hpp"

int main(int argc, char** argv) try {
  const bool routes = argc == 2 && std::string_view{argv[1]} == "--routes";
  if (argc > 1 && !routes) {
    std::fputs("usage: shoal-bench-cuda [--routes]\n", stderr);
    return 2;
  }
  return (routes ? shoal::bench::print_routes() : shoal::bench::print_tables()) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "shoal-bench-cuda: %s\n", error.what());
  return 1;
}
