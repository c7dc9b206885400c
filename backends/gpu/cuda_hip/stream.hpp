#pragma once

#include "gpu/cuda_hip/device.hpp"

namespace shoal::SHOAL_VENDOR {

/// `parameter` points to the address of the launch's arguments.
cudaKernelNodeParams call_of(const gpu::Launch& launch, void** parameter);

/// What a stream's markers know of it. HIP reads an event's stream even after that is destroyed, so
/// a marker asks nothing once its stream is closed, and therefore empty.
struct StreamLife {
  std::mutex mutex;
  bool closed = false;
};

class Stream final : public gpu::KernelStream {
 public:
  enum class Ownership : std::uint8_t { own, borrowed };

  Stream(Device& device, cudaStream_t stream, Ownership ownership)
      : KernelStream(device),
        device_(device),
        stream_(stream),
        ownership_(ownership),
        exposed_(ownership == Ownership::borrowed) {}
  ~Stream() override;

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] cudaStream_t get() const { return stream_; }
  /// The handle of BLAS or the solver for Shoal's own calls. It is not the user's, who may change
  /// that one's modes.
  void* routing_handle(Library library);
  /// Each call may use all of it, in the stream's order. Null if the device has no memory for it.
  gpu::StagingArea* staging_area();

  void launch(std::shared_ptr<const backend::Work> work,
              std::shared_ptr<backend::Permit> permit) override;
  std::shared_ptr<backend::Marker> mark(backend::Timing timing) override;
  bool wait(const std::shared_ptr<backend::Marker>& marker) override;
  void* native(detail::Handle which) override;
  void run_body(detail::FunctionRef<> body) override;
  void expose() override;
  /// Throws `InvalidArgument` while the user captures the stream into a graph.
  void admit(const char* call) override;
  void prefetch(const void* memory, Index bytes, bool to_host) override;
  void close() noexcept override;

  void copy(const ops::Copy& copy) override;
  void start(const gpu::Launch& launch) override;
  void wait_until_empty() override;

 private:
  void* handle(HandleCache& cache, Library library, void*& slot);

  Device& device_;
  cudaStream_t stream_;
  Ownership ownership_;
  std::atomic<bool> exposed_;  // only then can the user capture it
  std::atomic<bool> may_be_running_{
      false};  // the last wait for it failed, and the card is not lost
  const std::shared_ptr<StreamLife> life_ = std::make_shared<StreamLife>();
  std::mutex mutex_;  // for the handles
  void* blas_ = nullptr;
  void* routing_ = nullptr;
  void* solver_ = nullptr;
  void* sparse_ = nullptr;
  gpu::StagingArea* staging_area_ = nullptr;  // only the thread that launches takes it
};

}  // namespace shoal::SHOAL_VENDOR
