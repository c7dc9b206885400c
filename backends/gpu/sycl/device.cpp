#include "gpu/sycl/usm_device.hpp"

#include <algorithm>
#include <cstdlib>

namespace shoal::sycl_backend {

namespace about = sycl::info::device;
namespace intel = sycl::ext::intel::info::device;

Device::Device(int index, const sycl::device& device)
    : KernelDevice(DeviceId::sycl(index)),
      device_(device),
      context_(sycl::queue{device}.get_context()),
      has_fp64_(device.has(sycl::aspect::fp64)),
      form_(device.is_cpu() ? Form::cpu : Form::gpu) {
  if (const char* setting = std::getenv("SHOAL_SYCL_KERNELS");
      setting != nullptr && std::string_view{setting} == "gpu") {
    form_ = Form::gpu;
  }
  if (const char* setting = std::getenv("SHOAL_SYCL_FP64");
      setting != nullptr && std::string_view{setting} == "off") {
    has_fp64_ = false;
  }
}

void Device::raise(const char* what, const sycl::exception& error) {
  const std::string text = std::string(what) + " on " + to_string(id()) + ": " + error.what();
  if (error.code() == sycl::errc::memory_allocation) {
    throw OutOfMemory(text);
  }
  if (error.code() == sycl::errc::kernel_not_supported ||
      error.code() == sycl::errc::feature_not_supported) {
    throw Unsupported(text);
  }
  if (text.find("DEVICE_LOST") != std::string::npos) {  // SYCL has no code of its own for it
    lose(text);
  }
  throw DeviceError(text);
}

DeviceInfo Device::info() const {
  DeviceInfo info;
  info.name = device_.get_info<about::name>();
  info.name.erase(info.name.find_last_not_of(' ') + 1);
  info.multiprocessors = static_cast<int>(device_.get_info<about::max_compute_units>());
  if (const auto sizes = device_.get_info<about::sub_group_sizes>(); sizes.size() == 1) {
    info.warp_size = static_cast<int>(sizes.front());
  }
  info.max_threads_per_block = static_cast<int>(device_.get_info<about::max_work_group_size>());
  info.shared_memory_per_block = static_cast<Index>(device_.get_info<about::local_mem_size>());
  if (device_.has(sycl::aspect::ext_intel_pci_address)) {
    info.pci_bus_id = device_.get_info<intel::pci_address>();
  }
  if (device_.is_gpu() && device_.has(sycl::aspect::ext_intel_matrix)) {
    info.matrix_units = true;
  }
  info.driver = device_.get_platform().get_info<sycl::info::platform::name>() + ", driver " +
                device_.get_info<about::driver_version>();
  info.kernels = "sycl";
  return info;
}

// SYCL tells whether a format is there, but not how fast it is.
Support Device::support(Precision precision) const {
  if (precision == Precision::fp8 || (precision == Precision::fp64 && !has_fp64_)) {
    return Support::none;
  }
  return precision == Precision::fp32 ? Support::accelerated : Support::runs;
}

MemoryInfo Device::memory() const {
  MemoryInfo memory{std::nullopt, static_cast<Index>(device_.get_info<about::global_mem_size>())};
  if (device_.has(sycl::aspect::ext_intel_free_memory)) {
    memory.free = static_cast<Index>(device_.get_info<intel::free_memory>());
  }
  return memory;
}

void* Device::obtain(Index bytes, MemoryKind kind) {
  const auto usm = kind == MemoryKind::device   ? sycl::usm::alloc::device
                   : kind == MemoryKind::pinned ? sycl::usm::alloc::host
                                                : sycl::usm::alloc::shared;
  if (usm == sycl::usm::alloc::shared && !device_.has(sycl::aspect::usm_shared_allocations)) {
    throw Unsupported("allocate: " + to_string(id()) + " has no unified memory");
  }
  return checked("allocate", [&] {
    return sycl::aligned_alloc(detail::allocation_alignment, bytes, device_, context_, usm);
  });
}

void Device::release(void* memory, Index /*bytes*/, MemoryKind /*kind*/) noexcept {
  try {
    if (runtime_is_up()) {
      sycl::free(memory, context_);
    }
  } catch (const sycl::exception&) {
    // The device is lost, and its memory with it.
  }
}

std::unique_ptr<backend::Stream> Device::make_stream() {
  refuse_in_forked_child();
  return checked("making a queue", [&] { return sycl_backend::make_stream(*this, nullptr); });
}

std::unique_ptr<backend::Stream> Device::adopt_stream(void* native) {
  refuse_in_forked_child();
  const auto* queue = static_cast<const sycl::queue*>(native);
  const char* const fault = queue == nullptr                 ? "its address is null"
                            : !queue->is_in_order()          ? "it is not in-order"
                            : queue->get_device() != device_ ? "it is on another device"
                            : queue->get_context() != context_
                                ? "it is not in its platform's default context"
                                : nullptr;
  if (fault != nullptr) {
    throw InvalidArgument("adopt: the sycl::queue cannot serve " + to_string(id()) + ": " + fault);
  }
  return sycl_backend::make_stream(*this, queue);
}

std::optional<MemoryKind> Device::foreign_kind(const void* address) const {
  if (!runtime_is_up() || in_forked_child()) {
    return std::nullopt;
  }
  const sycl::usm::alloc usm = sycl::get_pointer_type(address, context_);
  if (usm == sycl::usm::alloc::host) {
    return MemoryKind::pinned;
  }
  if (usm == sycl::usm::alloc::unknown || sycl::get_pointer_device(address, context_) != device_) {
    return std::nullopt;
  }
  return usm == sycl::usm::alloc::device ? MemoryKind::device : MemoryKind::unified;
}

// SYCL's copy stays asynchronous with pageable memory, but no kernel can touch that.
bool Device::reaches(const DiscreteDevice* peer, ops::Copying copying) const {
  return peer == nullptr && copying == ops::Copying::bytes;
}

}  // namespace shoal::sycl_backend
