// Solves a thousand small triangular systems A X = B on the best device, and checks the answer.

#include <shoal/shoal.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <vector>

int main() {
  constexpr int n = 8;
  constexpr int count = 1000;

  // Each A is a lower triangle of twos, and row i of each B holds 2 (i + 1), so X is all ones.
  const std::vector<double> host_a(count * n * n, 2.0);
  std::vector<double> host_b(count * n * n);
  for (int k = 0; k < count * n * n; ++k) {
    host_b[k] = 2.0 * (k % n + 1);
  }

  shoal::Queue queue{shoal::Device::best()};
  shoal::Buffer<double> a{queue, count * n * n}, b{queue, count * n * n};
  queue.copy(host_a.data(), a.data(), a.size());
  queue.copy(host_b.data(), b.data(), b.size());

  auto A = shoal::strided(shoal::col_major(a.data(), n, n), n * n, count);
  auto B = shoal::strided(shoal::col_major(b.data(), n, n), n * n, count);
  shoal::trsm(queue, shoal::Side::left, shoal::Uplo::lower, shoal::Diag::non_unit, 1.0, A, B);

  queue.copy(b.data(), host_b.data(), b.size());
  queue.sync();  // The calls above only queued work; this waits for it.

  const bool right = std::ranges::all_of(host_b, [](double x) { return std::abs(x - 1) < 1e-12; });
  std::cout << count << " systems on " << queue.device().id() << ": "
            << (right ? "solved" : "WRONG") << '\n';
  return right ? 0 : 1;
}
