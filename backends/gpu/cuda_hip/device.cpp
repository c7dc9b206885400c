#include "gpu/cuda_hip/device.hpp"

#include "gpu/cuda_hip/capture.hpp"
#include "gpu/cuda_hip/kernels.hpp"
#include "gpu/cuda_hip/routing.hpp"
#include "gpu/cuda_hip/stream.hpp"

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

// One card without it is enough to make the host fault, since all cards see managed memory.
bool all_share_managed_memory() {
  int count = 0;
  std::ignore = cudaGetDeviceCount(&count);
  for (int index = 0; index < count; ++index) {
    if (attribute(index, cudaDevAttrConcurrentManagedAccess) != 1) {
      return false;
    }
  }
  return true;
}

// A fused function is a graph by itself, so it stays one when a plan is taken apart for an
// observer.
bool is_fused(const backend::Work& work) {
  return std::holds_alternative<ops::Fused>(work.operation.what);
}

bool is_unified(MemoryKind kind) {
  return kind == MemoryKind::unified || kind == MemoryKind::unified_host;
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
      migrates_pages_(all_share_managed_memory()) {}

void Device::check(cudaError_t status, const char* what) const {
  if (status == cudaSuccess) {
    return;
  }
  refuse_in_forked_child();
  if (!runtime_is_up()) {
    throw DeviceError(std::string(what) + " on " + to_string(id()) +
                      ": its runtime has shut down, since the process is ending");
  }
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

bool Device::is_final(cudaError_t status) const {
  // Beside the sticky ones: the runtime is not there, the context or the event is gone, or the
  // driver cannot say what happened.
  constexpr std::array codes{3, 4, 201, 220, 400, 709, 999};
  return fault() != nullptr || is_sticky(status) ||
         std::ranges::find(codes, static_cast<int>(status)) != codes.end();
}

// A kernel that is loaded lazily, at its first launch, may wait there for the whole device.
void Device::start_up() const {
  std::call_once(started_, [&] {
    cudaError_t status = cudaSetDevice(index_);
    const RelaxedCapture relaxed;
    for (const auto type : {math::ElementType::f32, math::ElementType::f64, math::ElementType::c32,
                            math::ElementType::c64}) {
      for (int kernel = 0; kernel < gpu::kernel_count && status == cudaSuccess; ++kernel) {
        cudaFuncAttributes unused{};
        status = cudaFuncGetAttributes(
            &unused, cuda_hip::kernel_entry(static_cast<gpu::Kernel>(kernel), type).function);
      }
    }
    if (!runtime_is_up()) {
      check(cudaErrorCudartUnloading, "starting up");
    }
    if (status != cudaSuccess) {
      throw Unavailable(to_string(id()) + " cannot be used: " + cudaGetErrorString(status));
    }
    push_range("start");  // which loads the profiler's library
    pop_range();
    wait_at_exit_for(index_);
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
  const RelaxedCapture relaxed;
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

// Where pages do not migrate, a kernel cannot reach managed memory that is attached to the host,
// and the host faults on the rest while any kernel runs. Pinned memory is within the reach of both
// at all times, which is what the unified kinds promise.
bool Device::pins(MemoryKind kind) const {
  return kind == MemoryKind::pinned || (is_unified(kind) && !migrates_pages_);
}

void* Device::obtain(Index bytes, MemoryKind kind) {
  start_up();
  if (is_unified(kind) && !has_room_to_manage(bytes)) {
    return nullptr;
  }
  const RelaxedCapture relaxed;
  void* memory = nullptr;
  const cudaError_t status =
      pins(kind) ? allocate_pinned(&memory, bytes)
      : is_unified(kind)
          ? cudaMallocManaged(&memory, bytes,
                              kind == MemoryKind::unified ? cudaMemAttachGlobal : cudaMemAttachHost)
          : cudaMalloc(&memory, bytes);
  // The size is the only argument that can be invalid, and the driver says so of one that is more
  // than the system lets it pin or map.
  if (status == cudaErrorMemoryAllocation || status == cudaErrorInvalidValue) {
    std::ignore = cudaGetLastError();
    return nullptr;
  }
  check(status, "allocate");
  managed_bytes_ += is_unified(kind) ? bytes : 0;
  return memory;
}

// It fails only if the device is lost or the process is ending, and the memory is gone then anyway.
void Device::release(void* memory, Index bytes, MemoryKind kind) noexcept {
  const RelaxedCapture relaxed;
  std::ignore = pins(kind) ? cudaFreeHost(memory) : cudaFree(memory);
  managed_bytes_ -= is_unified(kind) ? bytes : 0;
}

std::optional<MemoryKind> Device::foreign_kind(const void* address) const {
  if (!is_started(index_)) {
    return std::nullopt;
  }
  const OnCard on_card(const_cast<Device&>(*this));
  const auto found = allocation_at(address);
  if (!found || (found->kind != MemoryKind::pinned && found->index != index_)) {
    return std::nullopt;
  }
  // The host would fault on it whenever any kernel runs, so the driver has to do its copies.
  return found->kind == MemoryKind::unified && !migrates_pages_ ? MemoryKind::device : found->kind;
}

// A copy with pageable memory may block, so it is for the queue's helper thread.
bool Device::reaches(const DiscreteDevice* peer, ops::Copying copying) const {
  return copying == ops::Copying::bytes && dynamic_cast<const Device*>(peer) != nullptr;
}

void Device::connect(const ops::Ends& ends) {
  const auto* other =
      dynamic_cast<const Device*>(ends.source != this ? ends.source : ends.destination);
  if (other == nullptr || other == this) {
    return;
  }
  const RelaxedCapture relaxed;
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
  const OnCard on_card(*this);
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
  const OnCard on_card(*this);
  start_up();
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
  return std::make_unique<Stream>(*this, stream, Stream::Ownership::own);
}

std::unique_ptr<backend::Stream> Device::adopt_stream(void* native) {
  refuse_in_forked_child();
  const OnCard on_card(*this);
  start_up();
  auto* const stream = static_cast<cudaStream_t>(native);
  if (stream == cudaStreamPerThread) {
    throw InvalidArgument(
        "adopt: " + to_string(device_type) +
        "StreamPerThread is another stream on each thread, and a queue has several threads");
  }
  if (const auto conflict = stream != nullptr ? second_runtime() : std::nullopt) {
    throw Unsupported("adopt: " + *conflict);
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
  if (work.parts.empty()) {
    KernelDevice::prepare(work);
  }
  if (!work.parts.empty() || (work.repeats && is_fused(work))) {
    make_graph(*this, work);
  }
}

// A call of the vendor's library could enter a graph only by capture, and is too long to gain from
// one.
bool Device::chains(const backend::Work& work) const {
  const auto* prepared = static_cast<const gpu::Prepared*>(work.prepared.get());
  return prepared == nullptr || !prepared->instead || is_fused(work);
}

void Device::offer_to_library(const ops::Level3& op, gpu::Prepared& prepared) {
  route_to_library(op, prepared);
}

void Device::offer_to_library(const ops::Lapack& op, gpu::Prepared& prepared) {
  route_to_library(op, prepared);
}

}  // namespace shoal::SHOAL_VENDOR
