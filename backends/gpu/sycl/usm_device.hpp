#pragma once

#include "gpu/planner/device.hpp"
#include "gpu/sycl/kernels.hpp"
#include "gpu/sycl/shutdown.hpp"

#include <sycl/sycl.hpp>

namespace shoal::sycl_backend {

/// All its queues and memory are in its platform's default context, since USM is good in one
/// context only. That is also where a user's `sycl::queue{device}` is.
class Device final : public gpu::KernelDevice {
 public:
  Device(int index, const sycl::device& device);

  [[nodiscard]] const sycl::device& native() const { return device_; }
  [[nodiscard]] const sycl::context& context() const { return context_; }

  /// Runs a call of SYCL's, and turns its exceptions into Shoal's.
  template <class Call>
  decltype(auto) checked(const char* what, const Call& call) {
    if (!runtime_is_up()) {
      throw DeviceError(std::string(what) + ": the program is ending, and SYCL has shut down");
    }
    try {
      return call();
    } catch (const sycl::exception& error) {
      raise(what, error);
    }
  }

  [[nodiscard]] bool has_shut_down() const noexcept override { return !runtime_is_up(); }
  [[nodiscard]] DeviceInfo info() const override;
  [[nodiscard]] Support support(Precision precision) const override;
  [[nodiscard]] MemoryInfo memory() const override;
  std::unique_ptr<backend::Stream> make_stream() override;
  std::unique_ptr<backend::Stream> adopt_stream(void* native) override;
  [[nodiscard]] std::optional<MemoryKind> foreign_kind(const void* address) const override;
  [[nodiscard]] bool reaches(const DiscreteDevice* peer, ops::Copying copying) const override;

  [[nodiscard]] Form form() const { return form_; }

 private:
  void* obtain(Index bytes, MemoryKind kind) override;
  void release(void* memory, Index bytes, MemoryKind kind) noexcept override;
  [[noreturn]] void raise(const char* what, const sycl::exception& error);

  sycl::device device_;
  sycl::context context_;
  bool has_fp64_;
  Form form_;
};

/// Over the user's queue, or over a new one if that is null.
std::unique_ptr<backend::Stream> make_stream(Device& device, const sycl::queue* adopted);

}  // namespace shoal::sycl_backend
