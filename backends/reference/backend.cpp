// The smallest whole backend: sequential, plain loops, to compare the others with.

#include "device/backend.hpp"

#include "reference/decomposition.hpp"
#include "reference/fused.hpp"
#include "reference/lapack.hpp"
#include "reference/level1.hpp"
#include "reference/level3.hpp"
#include "support/arithmetic.hpp"
#include "support/host/platform.hpp"

#include <cstring>

namespace shoal {
namespace reference {
namespace {

class Device final : public backend::HostDevice {
 public:
  [[nodiscard]] DeviceInfo info() const override {
    DeviceInfo info = HostDevice::info();
    info.kernels = "plain";
    info.threads = 1;
    return info;
  }

  [[nodiscard]] Support support(Precision precision) const override {
    return precision == Precision::fp8 ? Support::none : Support::runs;
  }

  [[nodiscard]] std::string kernel_name(const backend::Work& /*work*/) const override {
    return "plain loops";
  }

  [[nodiscard]] backend::Workers& workers(backend::Workers& /*offered*/) const override {
    return backend::Serial::instance();
  }

  void compute(const backend::Work& work, backend::Workers& /*workers*/) const override {
    const platform::StandardFloatMode float_mode;
    std::visit(
        ops::Overloaded{
            []<ops::Family Op>(const Op& op) { run(op); },
            [](const ops::Level3List&) {},  // it never asks for one
            [](const ops::Copy& copy) { std::memcpy(copy.to, copy.from, copy.bytes); },
            [](const ops::Custom& custom) { custom.run(&backend::Serial::instance(), nullptr); },
            [](const ops::Fill& fill) {
              const Index size = std::ssize(fill.pattern);
              for (Index i = 0; i < fill.count; ++i) {
                std::memcpy(displaced(fill.to, i * size), fill.pattern.data(), size);
              }
            }},
        work.operation.what);
  }
};

class Backend final : public backend::Backend {
 public:
  [[nodiscard]] int count() const override { return 1; }
  std::unique_ptr<backend::Device> open(int /*index*/) override {
    return std::make_unique<Device>();
  }
};

}  // namespace
}  // namespace reference

std::unique_ptr<backend::Backend> backend::make_reference_backend(Workers& /*workers*/) {
  return std::make_unique<reference::Backend>();
}

}  // namespace shoal
