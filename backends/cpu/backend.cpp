#include "backend/backend.hpp"

#include "cpu/compute.hpp"
#include "cpu/isa.hpp"
#include "support/platform.hpp"

namespace shoal {
namespace cpu {
namespace {

class Device final : public backend::HostDevice {
 public:
  Device(Isa isa, int threads) : isa_(isa), threads_(threads) {}

  [[nodiscard]] DeviceInfo info() const override {
    return {platform::cpu_name(), platform::cpu_architecture(), name_of(isa_), threads_};
  }

  void compute(const backend::Operation& operation, backend::Workers& workers) const override {
    cpu::compute(operation, isa_, workers);
  }

 private:
  Isa isa_;
  int threads_;
};

class Backend final : public backend::Backend {
 public:
  explicit Backend(int threads) : threads_(threads) {}

  [[nodiscard]] int count() const override { return 1; }

  std::unique_ptr<backend::Device> open(int /*index*/) override {
    return std::make_unique<Device>(isa_, threads_);
  }

 private:
  Isa isa_ = choose_isa();
  int threads_;
};

}  // namespace
}  // namespace cpu

std::unique_ptr<backend::Backend> backend::make_cpu_backend(Workers& workers) {
  return std::make_unique<cpu::Backend>(workers.threads());
}

}  // namespace shoal
