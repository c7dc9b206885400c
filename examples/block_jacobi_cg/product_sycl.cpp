#include <sycl/sycl.hpp>

#include "device_matrix.hpp"

void block_jacobi::block_jacobi_multiply(shoal::SyclContext& context, const Product& product) {
  context.queue<sycl::queue>().parallel_for(
      sycl::range<1>{product.y.size()}, [product](sycl::id<1> row) { product.compute_row(row); });
}
