// OMP_PROC_BIND pins the main thread before main() starts. Shoal must still get all of the CPUs.

#include <shoal/shoal.hpp>

#include <iostream>
#include <iterator>

// Declared here, since the linter has no omp.h.
extern "C" int omp_get_num_procs();

int main() {
  const auto cpus = std::ssize(shoal::Device::host().locality().cpus);
  std::cout << "Shoal has " << cpus << " CPUs, and OpenMP " << omp_get_num_procs() << '\n';
  return cpus == omp_get_num_procs() ? 0 : 1;
}
