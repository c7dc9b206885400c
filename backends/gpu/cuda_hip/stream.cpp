#include "gpu/cuda_hip/stream.hpp"

#include "gpu/cuda_hip/capture.hpp"
#include "gpu/cuda_hip/kernels.hpp"
#include "gpu/kernels/dialect.hpp"
#include "support/scope_exit.hpp"

#include <algorithm>
#include <thread>

namespace shoal::SHOAL_VENDOR {
namespace {

/// One that is never recorded counts as reached.
class Marker final : public backend::Marker {
 public:
  Marker(Device& device, std::shared_ptr<StreamLife> life, backend::Timing timing)
      : device_(device), life_(std::move(life)) {
    device.check_wait(
        cudaEventCreateWithFlags(
            &event_, timing == backend::Timing::on ? cudaEventDefault : cudaEventDisableTiming),
        "making an event");
  }
  ~Marker() override {
    const OnCard on_card(device_);
    std::ignore = cudaEventDestroy(event_);
  }

  /// Makes a call on the event, unless its stream is closed.
  template <class Call>
  cudaError_t ask(const Call& call) {
    const std::lock_guard lock(life_->mutex);
    return life_->closed ? cudaSuccess : call(event_);
  }

  // A failure that ends all work counts as the end, and `sync` then tells of it. After any other
  // the work may still be running.
  bool ready() noexcept override {
    const OnCard on_card(device_);
    const cudaError_t status = ask(cudaEventQuery);
    return status == cudaSuccess || (status != cudaErrorNotReady && device_.is_final(status));
  }

  void sync() override {
    const OnCard on_card(device_);
    device_.check_wait(locks_events ? poll() : cudaEventSynchronize(event_),
                       "waiting for an event");
    if (const std::string* fault = device_.fault()) {
      throw DeviceError(*fault);
    }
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
  cudaError_t poll() {
    using namespace std::chrono_literals;
    for (const auto start = backend::Clock::now();;) {
      if (const cudaError_t status = ask(cudaEventQuery); status != cudaErrorNotReady) {
        return status;
      }
      backend::Clock::now() - start < 200us ? std::this_thread::yield()
                                            : std::this_thread::sleep_for(20us);
    }
  }

  Device& device_;
  std::shared_ptr<StreamLife> life_;
  cudaEvent_t event_ = nullptr;
  std::mutex mutex_;
  std::optional<backend::Clock::time_point> reached_;
};

}  // namespace

Stream::~Stream() {
  close();
  if (ownership_ == Ownership::own) {
    const OnCard on_card(device_);
    std::ignore = cudaStreamDestroy(stream_);
  }
}

void Stream::close() noexcept {
  const std::scoped_lock lock(mutex_, life_->mutex);
  if (std::exchange(life_->closed, true)) {
    return;
  }
  if (may_be_running_) {  // so its tables and its handles must never serve another stream
    abandon_resources();
    return;
  }
  const auto give_back = [&](HandleCache& cache, Library library, void*& slot) {
    if (slot != nullptr) {
      const OnCard on_card(device_);
      cache.give_back(library, std::exchange(slot, nullptr));
    }
  };
  give_back(device_.handles(), Library::blas, blas_);
  give_back(device_.routing_handles(), Library::blas, routing_);
  give_back(device_.routing_handles(), Library::solver, solver_);
  give_back(device_.handles(), Library::sparse, sparse_);
  if (staging_area_ != nullptr) {
    device_.staging_areas().give_back(std::exchange(staging_area_, nullptr));
  }
}

void Stream::expose() {
  if (!exposed_ && ownership_ == Ownership::own) {
    if (const auto conflict = second_runtime()) {
      throw Unsupported("native: " + *conflict);
    }
  }
  exposed_ = true;
}

// A graph would replay a copy from the ring, which holds other descriptors by then, and use memory
// that the pools have handed out again. An event in it would never be reached.
void Stream::admit(const char* call) {
  if (!exposed_) {
    return;
  }
  const backend::Current current(device_);
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  cudaError_t status = cudaSuccess;
  if (const std::lock_guard lock(life_->mutex); !life_->closed) {
    status = cudaStreamIsCapturing(stream_, &capture);
  }
  if (status == cudaErrorStreamCaptureImplicit) {  // of the default stream, beside a capture
    std::ignore = cudaGetLastError();
  } else if (status != cudaSuccess || capture == cudaStreamCaptureStatusNone) {
    return;
  }
  throw InvalidArgument(std::string(call) + " on " + to_string(device_.id()) +
                        ": the queue's stream is being captured, and Shoal's calls cannot be; end "
                        "the capture first, and use a plan to repeat calls");
}

void Stream::run_body(detail::FunctionRef<> body) {
  admit("run");
  body();
}

void Stream::launch(std::shared_ptr<const backend::Work> work,
                    std::shared_ptr<backend::Permit> permit) {
  admit(work->operation.name);
  push_range(work->operation.name);
  const ScopeExit end_range([] { pop_range(); });
  KernelStream::launch(std::move(work), std::move(permit));
}

std::shared_ptr<backend::Marker> Stream::mark(backend::Timing timing) {
  const OnCard on_card(device_);
  admit("record");
  auto marker = std::make_shared<Marker>(device_, life_, timing);
  device_.check_wait(
      marker->ask([&](cudaEvent_t event) { return cudaEventRecord(event, stream_); }),
      "recording an event");
  return marker;
}

bool Stream::wait(const std::shared_ptr<backend::Marker>& marker) {
  auto* const own = dynamic_cast<Marker*>(marker.get());
  if (own != nullptr) {
    const OnCard on_card(device_);
    admit("wait");
    device_.check_wait(
        own->ask([&](cudaEvent_t event) { return cudaStreamWaitEvent(stream_, event, 0); }),
        "waiting for an event");
  }
  return own != nullptr;
}

void* Stream::handle(HandleCache& cache, Library library, void*& slot) {
  const OnCard on_card(device_);
  const std::lock_guard lock(mutex_);
  return slot = slot != nullptr ? slot : cache.take(library, stream_);
}

void* Stream::routing_handle(Library library) {
  return handle(device_.routing_handles(), library,
                library == Library::solver ? solver_ : routing_);
}

gpu::StagingArea* Stream::staging_area() {
  if (staging_area_ == nullptr) {
    staging_area_ = device_.staging_areas().take();
  }
  return staging_area_;
}

void* Stream::native(detail::Handle which) {
  return which == detail::Handle::blas     ? handle(device_.handles(), Library::blas, blas_)
         : which == detail::Handle::sparse ? handle(device_.handles(), Library::sparse, sparse_)
                                           : stream_;
}

void Stream::prefetch(const void* memory, Index bytes, bool to_host) {
  if (device_.migrates_pages() && device_.foreign_kind(memory) == MemoryKind::unified) {
    const OnCard on_card(device_);
    device_.check(
        prefetch_async(memory, bytes, to_host ? cudaCpuDeviceId : device_.id().index, stream_),
        "prefetch");
  }
}

void Stream::copy(const ops::Copy& copy) {
  const RelaxedCapture relaxed;
  device_.connect(copy.ends);
  device_.check(cudaMemcpyAsync(copy.to, copy.from, copy.bytes, cudaMemcpyDefault, stream_),
                "copy");
}

cudaKernelNodeParams call_of(const gpu::Launch& launch, void** parameter) {
  const cuda_hip::KernelEntry entry = cuda_hip::kernel_entry(launch.kernel, launch.type);
  cudaKernelNodeParams call{};  // HIP has its fields in another order
  call.func = const_cast<void*>(entry.function);
  call.gridDim = dim3(static_cast<unsigned>(std::min(launch.arguments.blocks, gpu::most_blocks)));
  call.blockDim = dim3(entry.threads);
  call.kernelParams = parameter;
  return call;
}

void Stream::start(const gpu::Launch& launch) {
  void* parameter = const_cast<gpu::Arguments*>(&launch.arguments);
  const cudaKernelNodeParams call = call_of(launch, &parameter);
  device_.check(
      cudaLaunchKernel(call.func, call.gridDim, call.blockDim, call.kernelParams, 0, stream_),
      "launching a kernel");
}

void Stream::wait_until_empty() {
  const RelaxedCapture relaxed;
  may_be_running_ = true;
  admit("sync");
  const cudaError_t status = cudaStreamSynchronize(stream_);
  may_be_running_ = status != cudaSuccess && !device_.is_final(status);
  device_.check_wait(status, "sync");
}

}  // namespace shoal::SHOAL_VENDOR
