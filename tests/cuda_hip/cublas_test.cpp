// cuBLAS itself, called directly: which of its solves can keep Shoal's promise of accuracy.

#include "extreme_system.hpp"
#include "runtime/harness.hpp"
#include "vendor_test.hpp"

#ifdef ON_DOUBLE
#include "double/double.hpp"
#endif

#include <cublas_v2.h>
#include <dlfcn.h>

#include <cstdio>

namespace shoal::test {
namespace {

void* cublas_function(const std::string& name) {
#ifdef ON_DOUBLE
  return gpu_double::find_in_libraries(cuda::Library::blas, name.c_str());
#else
  const std::string file = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);
  return dlsym(dlopen(file.c_str(), RTLD_NOW), name.c_str());
#endif
}

/// How many elements of the solution are wrong. The line that it prints goes into the summary of
/// the GPU bundle.
template <class T>
Index wrong_from_cublas(char letter) {
  using Trsm = cublasStatus_t(void*, cublasSideMode_t, cublasFillMode_t, cublasOperation_t,
                              cublasDiagType_t, int, int, const T*, const T*, int, T*, int);
  constexpr int n = 256;
  Queue queue;
  const DeviceGuard guard{queue.device()};
  const ExtremeSystem<T> system(n, 1);
  const auto a = uploaded(queue, system.a);
  auto x = uploaded(queue, system.b);
  void* const handle = queue.native<CudaContext>().blas_handle();
  const std::string name = std::string("cublas") + letter + "trsm";
  alignas(16) const T one = 1;
  EXPECT_EQ(reinterpret_cast<Trsm*>(cublas_function(name + "_v2"))(
                handle, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT,
                n, 2, &one, a.data(), n, x.data(), n),
            CUBLAS_STATUS_SUCCESS);
  const Index wrong = system.wrong_in(download(queue, x));
  std::printf("note: %s gets %d of %d elements wrong on subnormal and huge diagonals\n",
              name.c_str(), static_cast<int>(wrong), 2 * n);
  return wrong;
}

TEST(CardCublas, ItsRealSolvesTakeSubnormalAndHugeDiagonals) {
  EXPECT_EQ(wrong_from_cublas<float>('S'), 0) << "float solves must not be routed to cuBLAS";
  EXPECT_EQ(wrong_from_cublas<double>('D'), 0) << "double solves must not be routed to cuBLAS";
}

// If this fails, Shoal's results are still right, but cuBLAS could be given these solves.
TEST(CardCublas, ItsComplexSolvesDoNot) {
  EXPECT_GT(wrong_from_cublas<std::complex<float>>('C'), 0);
  EXPECT_GT(wrong_from_cublas<std::complex<double>>('Z'), 0);
}

}  // namespace
}  // namespace shoal::test
