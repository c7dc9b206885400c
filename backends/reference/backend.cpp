// The smallest whole backend: sequential, plain loops, to compare the others with.

#include "backend/backend.hpp"

#include "reference/level3.hpp"
#include "support/arithmetic.hpp"
#include "support/platform.hpp"

#include <cstring>

namespace shoal {
namespace reference {
namespace {

class Device final : public backend::HostDevice {
 public:
  [[nodiscard]] DeviceInfo info() const override {
    return {platform::cpu_name(), platform::cpu_architecture(), "plain", 1};
  }

  void compute(const backend::Operation& operation, backend::Workers& /*workers*/) const override {
    const platform::StandardFloatMode float_mode;
    std::visit(backend::Overloaded{
                   [](const backend::Level3& op) { run(op); },
                   [](const backend::Copy& copy) { std::memcpy(copy.to, copy.from, copy.bytes); },
                   [](const backend::Fill& fill) {
                     const Index size = std::ssize(fill.pattern);
                     for (Index i = 0; i < fill.count; ++i) {
                       std::memcpy(displaced(fill.to, i * size), fill.pattern.data(), size);
                     }
                   }},
               operation.what);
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
