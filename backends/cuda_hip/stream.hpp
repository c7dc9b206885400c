#pragma once

#include "cuda_hip/device.hpp"

namespace shoal::cuda {

/// `parameter` points to the address of the launch's arguments.
cudaKernelNodeParams call_of(const gpu::Launch& launch, void** parameter);

class Stream final : public gpu::KernelStream {
 public:
  enum class Ownership : std::uint8_t { own, borrowed };

  Stream(Device& device, cudaStream_t stream, Ownership ownership)
      : KernelStream(device), device_(device), stream_(stream), ownership_(ownership) {}
  ~Stream() override;

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] cudaStream_t get() const { return stream_; }
  /// The cuBLAS handle for Shoal's own calls. It is not the user's, who may change that one's
  /// modes.
  cublasHandle_t routing_handle();

  void launch(std::shared_ptr<const backend::Work> work,
              std::shared_ptr<backend::Permit> permit) override;
  std::shared_ptr<backend::Marker> mark(backend::Timing timing) override;
  bool wait(const std::shared_ptr<backend::Marker>& marker) override;
  void* native(detail::Handle which) override;
  void prefetch(const void* memory, Index bytes, bool to_host) override;
  void close() noexcept override;

  void copy(const backend::Copy& copy) override;
  void start(const gpu::Launch& launch) override;
  void wait_until_empty() override;

 private:
  void* handle(Library library, void*& slot);

  Device& device_;
  cudaStream_t stream_;
  Ownership ownership_;
  std::mutex mutex_;  // for the handles, and against a late mark on a stream that the user destroys
  bool closed_ = false;
  void* blas_ = nullptr;
  void* routing_ = nullptr;
  void* sparse_ = nullptr;
};

}  // namespace shoal::cuda
