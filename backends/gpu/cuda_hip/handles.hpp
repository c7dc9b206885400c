#pragma once

#include "gpu/cuda_hip/vendor.hpp"

#include <map>
#include <mutex>

namespace shoal::SHOAL_VENDOR {

/// One device's idle handles. None is ever destroyed, since that waits for the whole device. Each
/// serves one stream at a time, and changes streams only when its work is over.
class HandleCache {
 public:
  /// A handle in its default modes, set to `stream`. The device must be current.
  void* take(Library library, cudaStream_t stream);
  /// Its stream must still exist, and the device must be current.
  void give_back(Library library, void* handle) noexcept;

 private:
  std::mutex mutex_;
  std::multimap<Library, void*> idle_;
};

}  // namespace shoal::SHOAL_VENDOR
