// A program that was written for BLAS++ and MKL, and names Shoal nowhere.

#include <blas.hh>

extern "C" void cblas_dgemm_batch_strided(int, int, int, int, int, int, double, const double*, int,
                                          int, const double*, int, int, double, double*, int, int,
                                          int);

int main() {
  const std::vector<double> x{3, 4};
  std::vector<double> squares(2);
  cblas_dgemm_batch_strided(102, 111, 111, 1, 1, 1, 1, x.data(), 1, 1, x.data(), 1, 1, 0,
                            squares.data(), 1, 1, 2);
  const blas::Queue queue(0);
  return blas::asum(2, squares.data(), 1) == 25 && queue.device() == 0 ? 0 : 1;
}
