#include "device_matrix.hpp"

#include <dlfcn.h>

#include <stdexcept>

namespace block_jacobi {
namespace {

// A program for SYCL alone would link its kernel. This one must also start without that runtime.
[[maybe_unused]] void load_and_multiply(shoal::SyclContext& sycl, const Product& product) {
  static auto* const multiply = [] {
    void* const module = dlopen("libblock_jacobi_sycl.so", RTLD_NOW);
    void* const symbol = module != nullptr ? dlsym(module, "block_jacobi_multiply") : nullptr;
    if (symbol == nullptr) {
      throw std::runtime_error(std::string{"the SYCL kernel cannot be loaded: "} + dlerror());
    }
    return reinterpret_cast<decltype(&block_jacobi_multiply)>(symbol);
  }();
  multiply(sycl, product);
}

}  // namespace

void DeviceMatrix::multiply(shoal::Queue& queue, std::span<const double> x, std::span<double> y) {
  if (y.empty()) {
    return;
  }
  const Product product{starts_.span(), columns_.span(), values_.span(), x, y};
  queue.run(
      "spmv", shoal::on_host([product](shoal::HostContext& host) {
        const std::size_t grain = 1 + 20'000 * product.y.size() / product.values.size();
        host.parallel_for(product.y.size(), grain, [&](std::size_t begin, std::size_t end) {
          for (std::size_t row = begin; row < end; ++row) {
            product.compute_row(row);
          }
        });
      }),
#ifdef WITH_CUDA
      with_cusparse(queue, spare_queue_, product),
#endif
#ifdef WITH_SYCL
      shoal::on_sycl([product](shoal::SyclContext& sycl) { load_and_multiply(sycl, product); }),
#endif
      shoal::reads(product.starts, product.columns, product.values, x), shoal::writes(y));
}

}  // namespace block_jacobi
