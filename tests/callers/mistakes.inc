// For ../compile/messages.cmake.

#include <shoal/level3.hpp>
#include <shoal/view.hpp>

#if MISTAKE < 10
#include <Eigen/Core>

void wrong(shoal::Queue& queue, Eigen::MatrixXd& a, const Eigen::Matrix3d& b, Eigen::VectorXd& x,
           std::vector<Eigen::Matrix3d>& many) {
#if MISTAKE == 1  // pass shoal::view
  shoal::gemm(queue, 1, a, b, 0, a.block(0, 0, 3, 3));
  shoal::gemm(queue, 1, many, x, 0, many);
  shoal::gemm(queue, 1, shoal::view(a), x, 0, shoal::view(a));
#elif MISTAKE == 2  // no strided memory
  shoal::gemm(queue, 1, shoal::view(a + a), shoal::view(b), 0, shoal::view(a));
#elif MISTAKE == 3  // a temporary would be gone
  shoal::gemm(queue, 1, shoal::view((a * a).eval()), shoal::view(b), 0, shoal::view(a));
#endif
}
#else
#include <experimental/mdspan>

void wrong(shoal::Queue& queue, shoal::Matrix<double> a,
           std::experimental::mdspan<double, std::experimental::dextents<int, 4>> x) {
#if MISTAKE == 10  // rank 1, 2 or 3
  shoal::gemm(queue, 1, shoal::view(x), a, 0, a);
#elif MISTAKE == 11  // pass shoal::view
  shoal::gemm(queue, 1, x, a, 0, a);
#endif
}
#endif
