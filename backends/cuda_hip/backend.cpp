// Finds the cards, or says why there are none.

#include "backend/plugin.hpp"
#include "cuda_hip/device.hpp"

namespace shoal::cuda {
namespace {

std::string version_text(int version) {
  return std::to_string(version / 1000) + '.' + std::to_string(version % 1000 / 10);
}

std::string why_absent(cudaError_t status) {
  int driver = 0;
  if (status == cudaErrorInsufficientDriver && cudaDriverGetVersion(&driver) == cudaSuccess) {
    return driver == 0 ? "no NVIDIA driver is installed; install one, or use cpu or sim"
                       : "the NVIDIA driver is for CUDA " + version_text(driver) +
                             ", but the plugin was built with " + version_text(CUDART_VERSION) +
                             "; update the driver";
  }
  if (status == cudaErrorStubLibrary) {
    return "the libcuda that was loaded is the toolkit's stub; take its stubs folder out of "
           "LD_LIBRARY_PATH";
  }
  if (status == cudaErrorNoDevice || status == cudaSuccess) {
    return "the NVIDIA driver finds no card; see that CUDA_VISIBLE_DEVICES does not hide it";
  }
  return std::string("the NVIDIA driver does not start: ") + cudaGetErrorString(status);
}

class Backend final : public backend::Backend {
 public:
  Backend() {
    if (const cudaError_t status = cudaGetDeviceCount(&count_);
        status != cudaSuccess || count_ == 0) {
      throw Unavailable(why_absent(status));
    }
  }

  [[nodiscard]] int count() const override { return count_; }

  [[nodiscard]] double strength(int index) const override {
    return 1.0 * attribute(index, cudaDevAttrMultiProcessorCount).value_or(1) *
           attribute(index, cudaDevAttrClockRate).value_or(1);
  }

  std::unique_ptr<backend::Device> open(int index) override {
    return std::make_unique<Device>(index);
  }

 private:
  int count_ = 0;
};

std::unique_ptr<backend::Backend> make_backend() { return std::make_unique<Backend>(); }

}  // namespace
}  // namespace shoal::cuda

SHOAL_PLUGIN(shoal::cuda::make_backend);
