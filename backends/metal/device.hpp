#pragma once

#include "device/backend.hpp"
#include "device/process_bound.hpp"
#include "metal/buffer_map.hpp"
#include "metal/driver.hpp"

namespace shoal::metal {

/// All its memory is the host's too, and it leaves all but whole copies to the CPU's kernels.
class Device final : public backend::DiscreteDevice, public backend::ProcessBound {
 public:
  Device(int index, Gpu& gpu)
      : ProcessBound(DeviceId::metal(index)), gpu_(gpu), limits_(gpu.limits()) {}

  [[nodiscard]] Gpu& gpu() const { return gpu_; }
  [[nodiscard]] const BufferMap& buffers() const { return buffers_; }

  [[nodiscard]] DeviceInfo info() const override;
  [[nodiscard]] Support support(Precision precision) const override;
  [[nodiscard]] MemoryInfo memory() const override;
  void* allocate(Index bytes, MemoryKind kind) override;
  void deallocate(void* memory, Index bytes, MemoryKind kind) noexcept override;
  void prepare(backend::Work& work) override;
  [[nodiscard]] std::string kernel_name(const backend::Work& work) const override;
  std::unique_ptr<backend::Stream> make_stream() override;
  std::unique_ptr<backend::Stream> adopt_stream(void* native) override;

  [[nodiscard]] bool owns(const void* /*address*/) const noexcept override { return false; }
  [[nodiscard]] std::optional<MemoryKind> foreign_kind(const void* address) const override;
  [[nodiscard]] bool reaches(const DiscreteDevice* peer, ops::Copying /*copying*/) const override {
    return peer == nullptr;
  }
  [[nodiscard]] bool minds_partial_copies() const noexcept override { return true; }
  [[nodiscard]] detail::Place place_of(const void* address) const override;

 private:
  [[nodiscard]] bool can_blit(const ops::Copy& copy) const;

  Gpu& gpu_;
  const Limits limits_;
  BufferMap buffers_;
};

}  // namespace shoal::metal
