#include "cuda_hip/stream.hpp"

#include "cuda_hip/kernels.hpp"
#include "kernels/dialect.hpp"
#include "support/scope_exit.hpp"

#include <algorithm>

namespace shoal::cuda {
namespace {

/// One that is never recorded counts as reached.
class Marker final : public backend::Marker {
 public:
  Marker(Device& device, backend::Timing timing) : device_(device) {
    device.check_wait(
        cudaEventCreateWithFlags(
            &event_, timing == backend::Timing::on ? cudaEventDefault : cudaEventDisableTiming),
        "making an event");
  }
  ~Marker() override {
    const backend::Current current(device_);
    std::ignore = cudaEventDestroy(event_);
  }

  [[nodiscard]] cudaEvent_t get() const { return event_; }

  // A failure counts as the end, and `sync` then tells of it.
  bool ready() noexcept override {
    const backend::Current current(device_);
    return cudaEventQuery(event_) != cudaErrorNotReady;
  }

  void sync() override {
    const backend::Current current(device_);
    device_.check_wait(cudaEventSynchronize(event_), "waiting for an event");
  }

  std::optional<backend::Clock::time_point> time() noexcept override {
    try {
      const std::lock_guard lock(mutex_);
      if (!reached_ && ready()) {
        reached_ = device_.time_of(event_);
      }
      return reached_;
    } catch (...) {
      return std::nullopt;
    }
  }

 private:
  Device& device_;
  cudaEvent_t event_ = nullptr;
  std::mutex mutex_;
  std::optional<backend::Clock::time_point> reached_;
};

}  // namespace

Stream::~Stream() {
  close();
  if (ownership_ == Ownership::own) {
    const backend::Current current(device_);
    std::ignore = cudaStreamDestroy(stream_);
  }
}

void Stream::close() noexcept {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  device_.handles().give_back(Library::blas, std::exchange(blas_, nullptr));
  device_.handles().give_back(Library::blas, std::exchange(routing_, nullptr));
  device_.handles().give_back(Library::sparse, std::exchange(sparse_, nullptr));
}

void Stream::launch(std::shared_ptr<const backend::Work> work,
                    std::shared_ptr<backend::Permit> permit) {
  nvtxRangePushA(work->operation.name);
  const ScopeExit end_range([] { nvtxRangePop(); });
  KernelStream::launch(std::move(work), std::move(permit));
}

std::shared_ptr<backend::Marker> Stream::mark(backend::Timing timing) {
  const backend::Current current(device_);
  auto marker = std::make_shared<Marker>(device_, timing);
  if (const std::lock_guard lock(mutex_); !closed_) {
    device_.check_wait(cudaEventRecord(marker->get(), stream_), "recording an event");
  }
  return marker;
}

bool Stream::wait(const std::shared_ptr<backend::Marker>& marker) {
  const auto* own = dynamic_cast<const Marker*>(marker.get());
  if (own != nullptr) {
    const backend::Current current(device_);
    device_.check_wait(cudaStreamWaitEvent(stream_, own->get(), 0), "waiting for an event");
  }
  return own != nullptr;
}

void* Stream::handle(Library library, void*& slot) {
  const std::lock_guard lock(mutex_);
  return slot = slot != nullptr ? slot : device_.handles().take(library, stream_);
}

cublasHandle_t Stream::routing_handle() {
  return static_cast<cublasHandle_t>(handle(Library::blas, routing_));
}

void* Stream::native(detail::Handle which) {
  return which == detail::Handle::blas     ? handle(Library::blas, blas_)
         : which == detail::Handle::sparse ? handle(Library::sparse, sparse_)
                                           : stream_;
}

void Stream::prefetch(const void* memory, Index bytes, bool to_host) {
  if (device_.migrates_pages() && device_.foreign_kind(memory) == MemoryKind::unified) {
    const backend::Current current(device_);
    device_.check(
        prefetch_async(memory, bytes, to_host ? cudaCpuDeviceId : device_.id().index, stream_),
        "prefetch");
  }
}

void Stream::copy(const backend::Copy& copy) {
  device_.connect(copy.route);
  device_.check(cudaMemcpyAsync(copy.to, copy.from, copy.bytes, cudaMemcpyDefault, stream_),
                "copy");
}

cudaKernelNodeParams call_of(const gpu::Launch& launch, void** parameter) {
  const KernelEntry entry = kernel_entry(launch.kernel, launch.type);
  const auto blocks = static_cast<unsigned>(std::min(launch.arguments.blocks, gpu::most_blocks));
  return {
      const_cast<void*>(entry.function), dim3(blocks), dim3(entry.threads), 0, parameter, nullptr};
}

void Stream::start(const gpu::Launch& launch) {
  void* parameter = const_cast<gpu::Arguments*>(&launch.arguments);
  const cudaKernelNodeParams call = call_of(launch, &parameter);
  device_.check(
      cudaLaunchKernel(call.func, call.gridDim, call.blockDim, call.kernelParams, 0, stream_),
      "launching a kernel");
}

void Stream::wait_until_empty() { device_.check_wait(cudaStreamSynchronize(stream_), "sync"); }

}  // namespace shoal::cuda
