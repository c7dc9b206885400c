#include "metal/device.hpp"

#include "device/plugin.hpp"
#include "metal/stream.hpp"

#include <algorithm>

namespace shoal::metal {

// Metal tells the width of a SIMD group only of a compiled pipeline, and the number of cores not at
// all.
DeviceInfo Device::info() const {
  DeviceInfo info;
  info.name = limits_.name;
  info.architecture = limits_.architecture;
  info.max_threads_per_block = limits_.threads_per_group;
  info.shared_memory_per_block = limits_.group_memory;
  info.driver = limits_.system;
  info.kernels = "CPU";
  return info;
}

Support Device::support(Precision precision) const {
  switch (precision) {
    case Precision::fp32: return Support::accelerated;
    case Precision::fp16: return limits_.apple_family > 0 ? Support::accelerated : Support::runs;
    case Precision::bf16: return limits_.apple_family >= 6 ? Support::runs : Support::none;
    case Precision::int8: return Support::runs;
    case Precision::fp64:
    case Precision::fp8: break;
  }
  return Support::none;
}

MemoryInfo Device::memory() const { return {std::nullopt, limits_.working_set, true}; }

// Small buffers share a page, at offsets that Metal does not promise anything about.
void* Device::allocate(Index bytes, MemoryKind kind) {
  refuse_in_forked_child();
  constexpr Index page = 16384;
  bytes = std::max(bytes, page);
  auto buffer = bytes <= limits_.longest_buffer ? gpu_.make_buffer(bytes) : nullptr;
  return buffer ? buffers_.insert(std::move(buffer), bytes, kind) : nullptr;
}

void Device::deallocate(void* memory, Index /*bytes*/, MemoryKind /*kind*/) noexcept {
  if (!in_forked_child()) {
    buffers_.erase(memory);
  }
}

// A buffer that the CPU and the GPU write at once is undefined, even if they write different parts,
// and another lane may be computing in the rest of it. So the GPU writes only whole ones.
bool Device::can_blit(const ops::Copy& copy) const {
  const auto from = buffers_.find(copy.from, copy.bytes);
  const auto to = buffers_.find(copy.to, copy.bytes);
  return copy.whole && from && to && copy.bytes % 4 == 0 && from->binding.offset % 4 == 0 &&
         to->binding.offset == 0;
}

void Device::prepare(backend::Work& work) {
  refuse_in_forked_child();
  const auto* copy = std::get_if<ops::Copy>(&work.operation.what);
  work.on_host = copy == nullptr || !can_blit(*copy);
}

std::string Device::kernel_name(const backend::Work& work) const {
  return work.on_host ? "the CPU's kernels, on shared buffers" : "a blit";
}

std::unique_ptr<backend::Stream> Device::make_stream() {
  refuse_in_forked_child();
  return metal::make_stream(*this, gpu_.make_queue(nullptr));
}

std::unique_ptr<backend::Stream> Device::adopt_stream(void* native) {
  refuse_in_forked_child();
  if (native == nullptr) {
    throw InvalidArgument("adopt: the command queue is null");
  }
  return metal::make_stream(*this, gpu_.make_queue(static_cast<MTL::CommandQueue*>(native)));
}

std::optional<MemoryKind> Device::foreign_kind(const void* address) const {
  const auto found = in_forked_child() ? std::nullopt : buffers_.find(address);
  return found ? std::optional(found->kind) : std::nullopt;
}

detail::Place Device::place_of(const void* address) const {
  const auto found = buffers_.find(address);
  return found ? detail::Place{found->binding.buffer, found->binding.offset} : detail::Place{};
}

namespace {

class Backend final : public backend::Backend {
 public:
  Backend() {
    if (gpus_.empty()) {
      throw Unavailable("Metal finds no device; a virtual machine or a sandbox may have none");
    }
  }

  [[nodiscard]] int count() const override { return static_cast<int>(gpus_.size()); }

  std::unique_ptr<backend::Device> open(int index) override {
    return std::make_unique<Device>(index, *gpus_.at(index));
  }

 private:
  std::vector<std::unique_ptr<Gpu>> gpus_ = find_gpus();
};

std::unique_ptr<backend::Backend> make_backend() { return std::make_unique<Backend>(); }

}  // namespace
}  // namespace shoal::metal

SHOAL_PLUGIN(shoal::metal::make_backend);
