// The sparse product through the queue's own cuSPARSE handle.

#include <cusparse.h>
#include <dlfcn.h>

#include <memory>
#include <stdexcept>
#include <string>

#include "device_matrix.hpp"

namespace block_jacobi {
namespace {

// A program for CUDA alone would link the library. This one must also start where there is none,
// so it loads it by name.
template <class Function>
Function* find(const char* name) {
  static void* const library = dlopen("libcusparse.so.12", RTLD_NOW);
  void* const symbol = library != nullptr ? dlsym(library, name) : nullptr;
  if (symbol == nullptr) {
    throw std::runtime_error(std::string{name} + " cannot be loaded: " + dlerror());
  }
  return reinterpret_cast<Function*>(symbol);
}

void check(cusparseStatus_t status, const char* name) {
  if (status != CUSPARSE_STATUS_SUCCESS) {
    throw std::runtime_error(std::string{name} + " failed with status " + std::to_string(status));
  }
}

#define CUSPARSE(name, ...) check(find<decltype(name)>(#name)(__VA_ARGS__), #name)

class Descriptors {
 public:
  Descriptors(shoal::Queue& queue, cusparseHandle_t handle, const Product& product) {
    const shoal::DeviceGuard guard{queue.device()};
    const Index rows = std::ssize(product.y);
    const Index cols = std::ssize(product.x);
    cusparseConstSpMatDescr_t a = nullptr;
    CUSPARSE(cusparseCreateConstCsr, &a, rows, cols, std::ssize(product.values),
             product.starts.data(), product.columns.data(), product.values.data(),
             CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);
    a_.reset(a, find<decltype(cusparseDestroySpMat)>("cusparseDestroySpMat"));
    auto* const destroy = find<decltype(cusparseDestroyDnVec)>("cusparseDestroyDnVec");
    cusparseConstDnVecDescr_t x = nullptr;
    CUSPARSE(cusparseCreateConstDnVec, &x, cols, product.x.data(), CUDA_R_64F);
    x_.reset(x, destroy);
    cusparseDnVecDescr_t y = nullptr;
    CUSPARSE(cusparseCreateDnVec, &y, rows, product.y.data(), CUDA_R_64F);
    y_.reset(y, destroy);

    std::size_t bytes = 0;
    CUSPARSE(cusparseSpMV_bufferSize, handle, plain, &one, a, x, &zero, y, CUDA_R_64F, repeatable,
             &bytes);
    room_ = shoal::Buffer<std::byte>{queue, bytes};
  }

  void multiply(cusparseHandle_t handle) {
    CUSPARSE(cusparseSpMV, handle, plain, &one, a_.get(), x_.get(), &zero, y_.get(), CUDA_R_64F,
             repeatable, room_.data());
  }

 private:
  static constexpr double one = 1;
  static constexpr double zero = 0;
  static constexpr cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
  static constexpr cusparseSpMVAlg_t repeatable = CUSPARSE_SPMV_CSR_ALG2;

  std::shared_ptr<const cusparseSpMatDescr> a_;
  std::shared_ptr<const cusparseDnVecDescr> x_;
  std::shared_ptr<cusparseDnVecDescr> y_;
  shoal::Buffer<std::byte> room_;
};

}  // namespace

shoal::OperationPart with_cusparse(shoal::Queue& queue, std::optional<shoal::Queue>& spare,
                                   const Product& product) {
  std::shared_ptr<Descriptors> descriptors;
  if (queue.device().id().type == shoal::DeviceType::cuda) {
    // The size of the buffer is asked of another queue's handle: `native` would change this one.
    shoal::Queue& other = spare ? *spare : spare.emplace(queue.device());
    descriptors = std::make_shared<Descriptors>(
        queue, other.native<shoal::CudaContext>().sparse_handle(), product);
  }
  return shoal::on_cuda(
      [descriptors](shoal::CudaContext& cuda) { descriptors->multiply(cuda.sparse_handle()); });
}

}  // namespace block_jacobi
