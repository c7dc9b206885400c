// Fails unless work runs in the library, and its exceptions are caught by type out here.

#include <shoal/shoal.hpp>

#include <array>
#include <cstdlib>
#include <iostream>

int main() {
  shoal::Queue queue{shoal::Device::host()};
  const std::array a{1.0, 2.0, 3.0, 4.0};
  std::array<double, 4> c{};
  const auto A = shoal::row_major(a.data(), 2, 2);
  shoal::gemm(queue, 1, A, A, 0, shoal::row_major(c.data(), 2, 2));
  queue.sync();
  if (c != std::array{7.0, 10.0, 15.0, 22.0}) {
    std::cerr << "the product is wrong\n";
    return EXIT_FAILURE;
  }
  try {
    shoal::Device::open("abacus");
  } catch (const shoal::InvalidArgument&) {
    std::cout << "Shoal " << shoal::version() << " works\n";
    return EXIT_SUCCESS;
  }
  return EXIT_FAILURE;
}
