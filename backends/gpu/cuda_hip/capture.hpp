#pragma once

#include "device/backend.hpp"
#include "gpu/cuda_hip/vendor.hpp"

#include <tuple>

namespace shoal::SHOAL_VENDOR {

/// While any thread captures a stream in the global mode, a query, a wait or an allocation on
/// another thread fails and spoils that capture, unless its own thread is in the relaxed mode. None
/// of Shoal's work is ever captured, so it makes its calls in that mode. A card must be current.
class RelaxedCapture {
 public:
  RelaxedCapture() : entered_(cudaThreadExchangeStreamCaptureMode(&mode_) == cudaSuccess) {}
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() {
    if (entered_) {
      std::ignore = cudaThreadExchangeStreamCaptureMode(&mode_);
    }
  }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
  bool entered_;
};

/// Keeps a card current and the mode relaxed, for Shoal's own calls. The user's code gets only the
/// first, and keeps its mode.
class OnCard {
 public:
  explicit OnCard(backend::Device& device) : current_(device) {}

 private:
  backend::Current current_;
  RelaxedCapture relaxed_;
};

}  // namespace shoal::SHOAL_VENDOR
