#include "cuda_hip/device.hpp"

#include "cuda_hip/kernels.hpp"
#include "cuda_hip/routing.hpp"
#include "cuda_hip/stream.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>

namespace shoal::SHOAL_VENDOR {
namespace {

// After these the context is unusable until the process ends. They go by number, which HIP
// shares, since not every toolkit names them all.
bool is_sticky(cudaError_t status) {
  constexpr std::array codes{214, 226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911};
  return std::ranges::find(codes, static_cast<int>(status)) != codes.end();
}

// It takes no context on the card.
DeviceInfo read_info(int index) {
  cudaDeviceProp card{};
  if (const cudaError_t status = cudaGetDeviceProperties(&card, index); status != cudaSuccess) {
    throw Unavailable(std::string("its properties cannot be read: ") + cudaGetErrorString(status));
  }
  DeviceInfo info;
  info.name = card.name;
  info.multiprocessors = card.multiProcessorCount;
  info.warp_size = card.warpSize;
  info.warps_per_multiprocessor = card.maxThreadsPerMultiProcessor / card.warpSize;
  info.max_threads_per_block = card.maxThreadsPerBlock;
  info.shared_memory_per_block = static_cast<Index>(card.sharedMemPerBlock);
  if (std::array<char, 32> id{};
      cudaDeviceGetPCIBusId(id.data(), static_cast<int>(id.size()), index) == cudaSuccess) {
    std::ranges::transform(id, id.begin(), [](unsigned char letter) {
      return static_cast<char>(std::tolower(letter));
    });
    info.pci_bus_id = id.data();
  }
  info.kernels = to_string(device_type);
  info.driver = software_versions();
  complete_info(index, card, info);
  return info;
}

}  // namespace

Device::Device(int index)
    : KernelDevice({device_type, index}),
      index_(index),
      info_(read_info(index)),
      fp64_(support_of(index, info_, Precision::fp64)),
      migrates_pages_(attribute(index, cudaDevAttrConcurrentManagedAccess) == 1) {}

void Device::check(cudaError_t status, const char* what) const {
  if (status == cudaSuccess) {
    return;
  }
  refuse_in_forked_child();
  const std::string text = std::string(what) + " on " + to_string(id()) + ": " +
                           cudaGetErrorString(status) + " (" + cudaGetErrorName(status) + ")";
  if (status == cudaErrorMemoryAllocation) {
    throw OutOfMemory(text);
  }
  if (is_sticky(status)) {
    const_cast<Device*>(this)->lose(text);
  }
  throw DeviceError(text);
}

void Device::check_wait(cudaError_t status, const char* what) const {
  check(status == cudaErrorCudartUnloading ? cudaSuccess : status, what);
}

// A kernel that is loaded lazily, at its first launch, may wait there for the whole device.
void Device::start_up() const {
  std::call_once(started_, [&] {
    cudaError_t status = cudaSetDevice(index_);
    for (const auto type : {backend::ElementType::f32, backend::ElementType::f64,
                            backend::ElementType::c32, backend::ElementType::c64}) {
      for (int kernel = 0; kernel < gpu::kernel_count && status == cudaSuccess; ++kernel) {
        cudaFuncAttributes unused{};
        status = cudaFuncGetAttributes(
            &unused, cuda_hip::kernel_entry(static_cast<gpu::Kernel>(kernel), type).function);
      }
    }
    if (status != cudaSuccess) {
      throw Unavailable(to_string(id()) + " cannot be used: " + cudaGetErrorString(status));
    }
    push_range("start");  // which loads the profiler's library
    pop_range();
    get_ahead_at_exit();
  });
}

std::intptr_t Device::make_current() {
  const std::intptr_t previous = current_context();
  // It fails only for a card that `start_up` refuses, or that is lost.
  std::ignore = cudaSetDevice(index_);
  return previous;
}

void Device::restore(std::intptr_t previous) noexcept {
  if (previous != current_context()) {
    set_context(previous);
  }
}

bool Device::is_current() const {
  int current = -1;
  return cudaGetDevice(&current) == cudaSuccess && current == index_;
}

Support Device::support(Precision precision) const {
  return precision == Precision::fp64 ? fp64_ : support_of(index_, info_, precision);
}

MemoryInfo Device::memory() const {
  start_up();
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "asking for the free memory");
  return {static_cast<Index>(free), static_cast<Index>(total)};
}

// More managed memory than the card holds makes it page without end, which looks like a hang. What
// has not been touched yet still counts as free, hence the second bound.
bool Device::has_room_to_manage(Index bytes) const {
  const char* const setting = std::getenv("SHOAL_OVERSUBSCRIBE");
  const MemoryInfo now = memory();
  return (setting != nullptr && std::string_view{setting} == "1") ||
         (bytes <= *now.free && bytes <= *now.total - managed_bytes_);
}

void* Device::obtain(Index bytes, MemoryKind kind) {
  start_up();
  const bool managed = kind == MemoryKind::unified || kind == MemoryKind::unified_host;
  if (managed && !has_room_to_manage(bytes)) {
    return nullptr;
  }
  void* memory = nullptr;
  const cudaError_t status =
      managed
          ? cudaMallocManaged(&memory, bytes,
                              kind == MemoryKind::unified ? cudaMemAttachGlobal : cudaMemAttachHost)
      : kind == MemoryKind::pinned ? allocate_pinned(&memory, bytes)
                                   : cudaMalloc(&memory, bytes);
  if (status == cudaErrorMemoryAllocation) {
    std::ignore = cudaGetLastError();
    return nullptr;
  }
  check(status, "allocate");
  managed_bytes_ += managed ? bytes : 0;
  return memory;
}

// It fails only if the device is lost or the process is ending, and the memory is gone then anyway.
void Device::release(void* memory, Index bytes, MemoryKind kind) noexcept {
  std::ignore = kind == MemoryKind::pinned ? cudaFreeHost(memory) : cudaFree(memory);
  managed_bytes_ -= kind == MemoryKind::unified || kind == MemoryKind::unified_host ? bytes : 0;
}

std::optional<MemoryKind> Device::foreign_kind(const void* address) const {
  if (!is_started(index_)) {
    return std::nullopt;
  }
  const backend::Current current(const_cast<Device&>(*this));
  const auto found = allocation_at(address);
  return found && (found->kind == MemoryKind::pinned || found->index == index_)
             ? std::optional(found->kind)
             : std::nullopt;
}

// A copy with pageable memory may block, so it is for the queue's helper thread.
bool Device::reaches(const DiscreteDevice* peer, backend::Copying copying) const {
  return copying == backend::Copying::bytes && dynamic_cast<const Device*>(peer) != nullptr;
}

void Device::connect(const backend::Route& route) {
  const auto* other =
      dynamic_cast<const Device*>(route.source != this ? route.source : route.destination);
  if (other == nullptr || other == this) {
    return;
  }
  const std::lock_guard lock(mutex_);
  int wired = 0;
  if (connected_.insert(other->index_).second &&
      cudaDeviceCanAccessPeer(&wired, index_, other->index_) == cudaSuccess && wired != 0) {
    // The user may have done it. Without it the driver goes through the host.
    if (cudaDeviceEnablePeerAccess(other->index_, 0) != cudaSuccess) {
      std::ignore = cudaGetLastError();
    }
  }
}

// An elapsed time is a float of milliseconds, so the anchor is renewed while that is still exact.
backend::Clock::time_point Device::time_of(cudaEvent_t event) {
  const backend::Current current(*this);
  const std::lock_guard lock(mutex_);
  if (anchor_ == nullptr) {
    idle_ = make_stream();
    check(cudaEventCreateWithFlags(&anchor_, cudaEventDefault), "making an event");
  }
  if (backend::Clock::now() - anchored_at_ > std::chrono::seconds(2)) {
    check(cudaEventRecord(anchor_, static_cast<Stream&>(*idle_).get()), "recording an event");
    check(cudaEventSynchronize(anchor_), "waiting for an event");
    anchored_at_ = backend::Clock::now();
  }
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, anchor_, event), "timing an event");
  return anchored_at_ + std::chrono::duration_cast<backend::Clock::duration>(
                            std::chrono::duration<double, std::milli>(milliseconds));
}

std::unique_ptr<backend::Stream> Device::make_stream() {
  refuse_in_forked_child();
  const backend::Current current(*this);
  start_up();
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
  return std::make_unique<Stream>(*this, stream, Stream::Ownership::own);
}

std::unique_ptr<backend::Stream> Device::adopt_stream(void* native) {
  refuse_in_forked_child();
  const backend::Current current(*this);
  start_up();
  auto* const stream = static_cast<cudaStream_t>(native);
  if (stream == cudaStreamPerThread) {
    throw InvalidArgument(
        "adopt: " + to_string(device_type) +
        "StreamPerThread is another stream on each thread, and a queue has several threads");
  }
  // An event can be recorded only on a stream of its own device.
  auto adopted = std::make_unique<Stream>(*this, stream, Stream::Ownership::borrowed);
  try {
    std::ignore = adopted->mark(backend::Timing::off);
  } catch (const DeviceError& error) {
    throw InvalidArgument(std::string("adopt: the stream is not one of this device's: ") +
                          error.what());
  }
  return adopted;
}

void Device::prepare(backend::Work& work) {
  work.parts.empty() ? KernelDevice::prepare(work) : make_graph(*this, work);
}

// A call of the vendor's BLAS could enter a graph only by capture, and is too long to gain from
// one.
bool Device::fuses(const backend::Work& work) const {
  const auto* prepared = static_cast<const gpu::Prepared*>(work.prepared.get());
  return prepared == nullptr || !prepared->instead;
}

void Device::offer_to_library(const backend::Level3& op, gpu::Prepared& prepared) {
  route_to_library(op, prepared);
}

}  // namespace shoal::SHOAL_VENDOR
