// For messages.cmake.

#include <shoal/decompositions.hpp>
#include <shoal/fuse.hpp>

shoal::Plan wrong(shoal::Queue& queue, shoal::Matrix<double> a, shoal::Matrix<float> f,
                  shoal::Matrix<std::complex<double>> z, std::span<long> longs) {
#if MISTAKE == 1  // one element type
  return fuse(queue, [](auto& x, auto y) { x = y; }, a, f);
#elif MISTAKE == 2  // let the body capture a number
  return fuse(queue, [](auto& x, auto y) { x *= y; }, a, 2.0);
#elif MISTAKE == 3  // for each operand
  return fuse(queue, [](auto& x) { x = -x; }, a, a);
#elif MISTAKE == 4  // cannot be tested in an if
  return fuse(queue, [](auto& x) { if (x < 0) { x = -x; } }, a);
#elif MISTAKE == 5  // take real values
  return fuse(queue, [](auto& x) { x = sqrt(x); }, z);
#elif MISTAKE == 6  // span of std::int32_t
  return fuse(queue, longs, [](auto& x) { x = -x; }, a);
#elif MISTAKE == 7  // write a.set
  return fuse(queue, [](auto& x) { x(0, 0) = 1; }, a);
#endif
}

void wrong(shoal::Queue& queue, shoal::Matrix<double> a, shoal::Matrix<const double> constant,
           shoal::Matrix<float> f, shoal::Matrix<std::complex<double>> z,
           std::span<std::int32_t> info) {
#if MISTAKE == 8  // W must be of A's real type
  eigh(queue, shoal::Uplo::lower, z, z, z, info);
#elif MISTAKE == 9  // Vh must be of A's type
  svd(queue, z, z, a, a, info);
#elif MISTAKE == 10  // R must be of A's type, and not const
  qr(queue, a, a, constant);
#elif MISTAKE == 11  // B must be of A's type
  lstsq(queue, a, f, a, info);
#elif MISTAKE == 12  // pass shoal::view
  std::vector<double> x(3);
  axpy(queue, 2, x, x);
  static_cast<void>(fuse(queue, [](auto& y) { y = -y; }, x));
#endif
}
