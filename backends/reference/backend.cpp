// The smallest whole backend: sequential, plain loops, to compare the others with.

#include "device/backend.hpp"

#include "reference/lapack.hpp"
#include "reference/level1.hpp"
#include "reference/level3.hpp"
#include "support/arithmetic.hpp"
#include "support/host/platform.hpp"

#include <cstring>

namespace shoal {
namespace reference {
namespace {

void fill(const ops::FillViews& op) {
  for (const auto& [region, first, count] : op.bins()) {
    const auto& [m, n, layout, structure] = region;
    const std::string value = op.value_in(region);
    for (Index k = 0; k < count * m * n; ++k) {
      const Index i = k % m;
      const Index j = k / m % n;
      if (structure == ops::Structure::general || i > j ||
          (i == j && structure == ops::Structure::triangular)) {
        const Index offset = (i * layout.row_stride + j * layout.col_stride) * std::ssize(value);
        std::memcpy(displaced(op.y[first + k / (m * n)], offset), value.data(), value.size());
      }
    }
  }
}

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
            [](const ops::Level3& op) { run(op); }, [](const ops::Level1& op) { run(op); },
            [](const ops::Lapack& op) { run(op); }, [](const ops::FillViews& op) { fill(op); },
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
