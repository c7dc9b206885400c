#include "device/plugin.hpp"
#include "gpu/cuda_hip/device.hpp"

namespace shoal::SHOAL_VENDOR {
namespace {

class Backend final : public backend::Backend {
 public:
  Backend() { get_ahead_at_exit(); }

  [[nodiscard]] int count() const override { return count_; }

  [[nodiscard]] double strength(int index) const override {
    return 1.0 * attribute(index, cudaDevAttrMultiProcessorCount).value_or(1) *
           attribute(index, cudaDevAttrClockRate).value_or(1);
  }

  std::unique_ptr<backend::Device> open(int index) override {
    if (!runtime_is_up()) {
      throw Unavailable("its runtime has shut down, since the process is ending");
    }
    return std::make_unique<Device>(index);
  }

 private:
  int count_ = count_cards();
};

std::unique_ptr<backend::Backend> make_backend() { return std::make_unique<Backend>(); }

}  // namespace
}  // namespace shoal::SHOAL_VENDOR

SHOAL_PLUGIN(shoal::SHOAL_VENDOR::make_backend);
