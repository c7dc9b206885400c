#pragma once

#include "device/backend.hpp"
#include "gpu/cuda_hip/vendor.hpp"
#include "gpu/kernels/staging_area.hpp"

#include <mutex>
#include <vector>

namespace shoal::SHOAL_VENDOR {

/// One device's idle staging areas. Like a handle, each serves one stream at a time, and none is
/// ever freed, since that may wait for the whole device.
class StagingCache {
 public:
  explicit StagingCache(backend::Device& device) : device_(device) {}

  /// Null if the device has no memory for one. The caller holds no lock.
  gpu::StagingArea* take() {
    if (const std::lock_guard lock(mutex_); !idle_.empty()) {
      gpu::StagingArea* const area = idle_.back();
      idle_.pop_back();
      return area;
    }
    return static_cast<gpu::StagingArea*>(
        device_.allocate_own(sizeof(gpu::StagingArea), MemoryKind::device));
  }

  /// All work that uses it must be over.
  void give_back(gpu::StagingArea* area) noexcept {
    try {
      const std::lock_guard lock(mutex_);
      idle_.push_back(area);
    } catch (const std::bad_alloc&) {
      device_.deallocate(area, sizeof(gpu::StagingArea), MemoryKind::device);
    }
  }

 private:
  backend::Device& device_;
  std::mutex mutex_;
  std::vector<gpu::StagingArea*> idle_;
};

}  // namespace shoal::SHOAL_VENDOR
