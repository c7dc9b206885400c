#pragma once

#include "gpu/cuda_hip/handles.hpp"
#include "gpu/cuda_hip/staging_cache.hpp"
#include "gpu/cuda_hip/vendor.hpp"
#include "gpu/planner/device.hpp"

#include <atomic>
#include <set>

namespace shoal::SHOAL_VENDOR {

class Device final : public gpu::KernelDevice {
 public:
  explicit Device(int index);

  /// Every call's status ends here. A sticky error loses the device.
  void check(cudaError_t status, const char* what) const;
  /// At exit the runtime may unload before a user's static objects go. Nothing is left to wait for
  /// then, so that is no error.
  void check_wait(cudaError_t status, const char* what) const;
  /// Whether a failure means that no work of the card's is running any more, or ever will.
  [[nodiscard]] bool is_final(cudaError_t status) const;

  [[nodiscard]] HandleCache& handles() { return handles_; }
  /// No user ever has one of these, so none has a mode that Shoal does not know of.
  [[nodiscard]] HandleCache& routing_handles() { return routing_handles_; }
  [[nodiscard]] StagingCache& staging_areas() { return staging_areas_; }
  [[nodiscard]] bool migrates_pages() const { return migrates_pages_; }
  /// When a timed event that is over was reached, on the host's clock.
  backend::Clock::time_point time_of(cudaEvent_t event);
  /// Lets copies with another card go directly, if the two are wired for it.
  void connect(const ops::Ends& ends);

  [[nodiscard]] DeviceInfo info() const override { return info_; }
  [[nodiscard]] Support support(Precision precision) const override;
  [[nodiscard]] MemoryInfo memory() const override;
  void prepare(backend::Work& work) override;
  [[nodiscard]] bool has_shut_down() const noexcept override { return !runtime_is_up(); }
  [[nodiscard]] bool chains(const backend::Work& work) const override;
  std::intptr_t make_current() override;
  void restore(std::intptr_t previous) noexcept override;
  [[nodiscard]] bool is_current() const override;
  std::unique_ptr<backend::Stream> make_stream() override;
  std::unique_ptr<backend::Stream> adopt_stream(void* native) override;
  [[nodiscard]] std::optional<MemoryKind> foreign_kind(const void* address) const override;
  [[nodiscard]] bool reaches(const DiscreteDevice* peer, ops::Copying copying) const override;

 private:
  void* obtain(Index bytes, MemoryKind kind) override;
  void release(void* memory, Index bytes, MemoryKind kind) noexcept override;
  void offer_to_library(const ops::Level3& op, gpu::Prepared& prepared) override;
  void offer_to_library(const ops::Lapack& op, gpu::Prepared& prepared) override;
  /// Builds the context and loads the kernels, once. Throws `Unavailable`, as for a card that is
  /// busy.
  void start_up() const;
  [[nodiscard]] bool has_room_to_manage(Index bytes) const;
  [[nodiscard]] bool pins(MemoryKind kind) const;

  const int index_;
  const DeviceInfo info_;
  const Support fp64_;
  const bool migrates_pages_;
  HandleCache handles_;
  HandleCache routing_handles_;
  StagingCache staging_areas_{*this};
  std::atomic<Index> managed_bytes_{0};

  mutable std::once_flag started_;
  std::mutex mutex_;
  std::set<int> connected_;
  std::unique_ptr<backend::Stream> idle_;  // only the anchor is ever recorded on it
  cudaEvent_t anchor_ = nullptr;
  backend::Clock::time_point anchored_at_;
};

/// Makes one graph of a stretch of a plan, or of the launches of one prepared operation.
void make_graph(Device& device, backend::Work& whole);

}  // namespace shoal::SHOAL_VENDOR
