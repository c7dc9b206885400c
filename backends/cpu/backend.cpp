#include "device/backend.hpp"

#include "cpu/code/kernel_cache.hpp"
#include "cpu/compute.hpp"
#include "cpu/fused/choice.hpp"
#include "cpu/host_blas/host_blas.hpp"
#include "cpu/isa.hpp"
#include "cpu/multiply/lone_product.hpp"
#include "support/host/platform.hpp"

#include <tuple>

namespace shoal {
namespace cpu {
namespace {

class Device final : public backend::HostDevice {
 public:
  Device(Isa isa, const backend::Workers& pool) : isa_(isa), pool_(pool) {}

  [[nodiscard]] DeviceInfo info() const override {
    DeviceInfo info = HostDevice::info();
    info.kernels = name_of(isa_);
    info.threads = pool_.threads();
    return info;
  }

  [[nodiscard]] Support support(Precision precision) const override {
    const auto rate = [](bool native) { return native ? Support::accelerated : Support::runs; };
    switch (precision) {
      case Precision::fp64:
      case Precision::fp32: return rate(isa_ != Isa::baseline);
      case Precision::fp16: return rate(features_.fp16);
      case Precision::bf16: return rate(features_.bf16);
      case Precision::int8: return rate(features_.int8);
      case Precision::fp8: break;
    }
    return Support::none;
  }

  [[nodiscard]] std::string kernel_name(const backend::Work& work) const override {
    return suits_host_blas(work.operation) ? "host BLAS" : cpu::kernel_name(work, isa_);
  }

  void prepare(backend::Work& work) override { cpu::prepare(work, isa_); }

  void compute(const backend::Work& work, backend::Workers& workers) const override {
    if (!run_in_host_blas(work.operation)) {
      cpu::compute(work, isa_, workers);
    }
  }

  // Without machine code, a plan does better to sort its items once.
  [[nodiscard]] bool takes_in_order(const ops::CompactStyle& style, bool planned) const override {
    return !planned || (can_generate(style, isa_) && KernelCache::is_allowed());
  }

  [[nodiscard]] bool multiply_at_once(const detail::LoneProduct& product) const override {
    return math::visit_element(product.type, [&]<class T>(T) {
      return cpu::multiply_at_once(product, *std::get<const KernelSet<T>*>(kernels_));
    });
  }

 private:
  Isa isa_;
  platform::CpuFeatures features_ = platform::cpu_features();  // slow to ask in a virtual machine
  const backend::Workers& pool_;
  std::tuple<const KernelSet<float>*, const KernelSet<double>*, const KernelSet<Complex32>*,
             const KernelSet<Complex64>*>
      kernels_{kernel_set<float>(isa_), kernel_set<double>(isa_), kernel_set<Complex32>(isa_),
               kernel_set<Complex64>(isa_)};
};

class Backend final : public backend::Backend {
 public:
  explicit Backend(const backend::Workers& pool) : pool_(pool) {
    wanted_way();  // a mistake in either setting is told at once
    KernelCache::is_eager();
  }

  [[nodiscard]] int count() const override { return 1; }

  std::unique_ptr<backend::Device> open(int /*index*/) override {
    return std::make_unique<Device>(isa_, pool_);
  }

 private:
  Isa isa_ = choose_isa();
  const backend::Workers& pool_;
};

}  // namespace
}  // namespace cpu

std::unique_ptr<backend::Backend> backend::make_cpu_backend(Workers& workers) {
  return std::make_unique<cpu::Backend>(workers);
}

}  // namespace shoal
